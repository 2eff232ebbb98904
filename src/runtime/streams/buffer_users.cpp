#include "runtime/streams/buffer_users.hpp"

#include <algorithm>
#include <utility>

#include "kiln/error.hpp"
#include "runtime/regions/overlap.hpp"
#include "runtime/streams/stream.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

using Kind = Action::Kind;

/// How many launches and copies a buffer remembers. This keeps a check cheap in a program that
/// seldom waits.
constexpr std::size_t most_remembered = 64;

bool conflict(const Touch& a, const Touch& b) {
  return (a.kind != b.kind || a.kind == Kind::write) && share_bytes(a.region, b.region);
}

bool is_same(const Touch& a, const Touch& b) {
  const auto parts = [](const Touch& touch) {
    const detail::Region& region = touch.region;
    return std::tie(touch.kind, region.origin.offset, region.extent.axes, region.stride);
  };
  return parts(a) == parts(b);
}

std::string describe(const Touch& touch) {
  return format("{} {}", touch.kernel.empty() ? "a copy" : format("kernel '{}'", touch.kernel),
                touch.kind == Kind::read ? "reads" : "writes");
}

std::shared_ptr<const Marker> marker_on(Stream& stream) {
  std::shared_ptr<const Marker> marker;
  stream.submit_now([&](Queue& queue) { marker = queue.mark(); });
  return marker;
}

}  // namespace

BufferUsers::BufferUsers(Stream& home, Lease* lease)
    : home_(&home), lease_(lease), home_share_(home.weak_from_this()) {}

void BufferUsers::note_guest(Stream& guest) {
  const std::lock_guard lock(mutex_);
  for (Guest& known : guests_) {
    if (known.moment.timeline != guest.timeline()) continue;
    known.moment.point = guest.timeline()->next();
    return;
  }
  std::erase_if(guests_, [](const Guest& known) { return known.stream.expired(); });
  guests_.push_back({guest.weak_from_this(), guest.now()});
}

void BufferUsers::follow_guests(Stream& home) {
  std::unique_lock lock(mutex_);
  const std::vector<Guest> guests = guests_;
  history_.clear();
  lock.unlock();
  for (const auto& [stream, moment] : guests) {
    if (home.follows(moment)) continue;
    const auto guest = stream.lock();
    if (guest && !moment.is_awaited()) {
      home.wait_for(*guest->record_now());
    } else {
      home.follow(moment, nullptr);  // Only for its faults.
    }
  }
}

void BufferUsers::lead_guests(Stream& leader) {
  const OpenDevice& device = leader.device();
  if (!device.engine->queues_overlap()) return;
  // Placed later, a marker would hold a guest behind more of the leader's work than it must.
  auto marker = device.stream_count > 1 ? marker_on(leader) : nullptr;
  const std::lock_guard lock(mutex_);
  leader_ = &leader;
  leader_share_ = leader.weak_from_this();
  lead_ = {leader.progress(), leader.progress()->submitted};
  lead_marker_ = std::move(marker);
}

void BufferUsers::admit(Stream& stream) {
  if (const Stream* leader = leader_; leader == nullptr || leader == &stream) return;
  const std::lock_guard lock(mutex_);
  const auto leader = leader_share_.lock();
  if (!leader || lead_.is_done() || (lead_marker_ && lead_marker_->is_reached())) {
    leader_ = nullptr;
    lead_marker_ = nullptr;
    return;
  }
  if (!lead_marker_) lead_marker_ = marker_on(*leader);
  stream.submit_now([&](Queue& queue) { queue.wait_for(*lead_marker_); });
}

void BufferUsers::check_order(Stream& stream, std::uint64_t handle,
                              std::span<const Touch> touches) {
  const std::lock_guard lock(mutex_);
  std::erase_if(history_, [](const Work& work) { return work.moment.is_awaited(); });
  for (const Work& work : history_) {
    if (stream.follows(work.moment)) continue;
    for (const Touch& touch : touches) {
      const auto other = std::ranges::find_if(
          work.touches, [&](const Touch& earlier) { return conflict(earlier, touch); });
      if (other == work.touches.end()) continue;
      throw InvalidArgument(format(
          "{} part of buffer {} that {} on another queue, and nothing puts the two in order. "
          "Call wait_for with an event that the other queue has recorded since",
          describe(touch), buffer_number(handle), describe(*other)));
    }
  }
}

void BufferUsers::remember(const Moment& moment, std::uint64_t handle,
                           std::span<const Touch> touches) {
  Work work{moment, {}};
  std::ranges::copy_if(touches, std::back_inserter(work.touches),
                       [&](const Touch& touch) { return touch.region.origin.handle == handle; });
  const std::lock_guard lock(mutex_);
  std::erase_if(history_, [&](const Work& earlier) {
    return earlier.moment.timeline == moment.timeline &&
           std::ranges::equal(earlier.touches, work.touches, is_same);
  });
  if (history_.size() == most_remembered) history_.pop_front();
  history_.push_back(std::move(work));
}

}  // namespace kiln::runtime
