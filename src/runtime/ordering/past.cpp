#include "runtime/ordering/past.hpp"

#include <algorithm>

#include "kiln/error.hpp"

namespace kiln::runtime {

std::shared_ptr<const Past> Past::joined(const Past* first, const Past* second,
                                         const Moment& moment, const Timeline* own) {
  Past all;
  all.add(moment);
  for (const Past* past : {first, second}) {
    if (past == nullptr) continue;
    for (const Moment& each : past->moments_) all.add(each);
  }
  std::erase_if(all.moments_, [&](const Moment& each) {
    return each.timeline.get() == own ||
           (each.is_awaited() && !each.timeline->faults().has_any(each.point));
  });
  return all.moments_.empty() ? nullptr : std::make_shared<const Past>(std::move(all));
}

void Past::add(const Moment& moment) {
  const auto known = std::ranges::find(moments_, moment.timeline, &Moment::timeline);
  if (known == moments_.end()) return moments_.push_back(moment);
  known->point = std::max(known->point, moment.point);
}

bool Past::covers(const Moment& moment) const {
  const auto known = std::ranges::find(moments_, moment.timeline, &Moment::timeline);
  return known != moments_.end() && known->point >= moment.point;
}

void Past::pass() const {
  for (const Moment& moment : moments_) {
    try {
      moment.timeline->pass_reached(moment.point);
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch)
      // It may be another accelerator's. That stream's own waits report it.
    }
  }
}

void Past::note_awaited() const {
  for (const Moment& moment : moments_) moment.timeline->note_awaited(moment.point);
}

void Past::throw_first_fault(const Wait& wait) const {
  for (const Moment& moment : moments_) moment.timeline->faults().throw_first(moment.point, wait);
}

void EndedStreams::add(const Moment& end, const Past* its_past) {
  const std::lock_guard lock(mutex_);
  past_ = Past::joined(past_.get(), its_past, end, nullptr);
}

std::shared_ptr<const Past> EndedStreams::past() {
  const std::lock_guard lock(mutex_);
  return past_;
}

}  // namespace kiln::runtime
