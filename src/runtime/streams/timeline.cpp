#include "runtime/streams/timeline.hpp"

#include <utility>

namespace kiln::runtime {

Timeline::Number Timeline::add(std::shared_ptr<const Marker> marker, Duty duty) {
  const std::lock_guard lock(mutex_);
  ahead_.push_back({++latest_, std::move(marker), std::move(duty)});
  // Or a stream that nobody waits for would hold on to ever more.
  while (!ahead_.empty() && ahead_.front().marker->is_reached()) pass_first();
  return latest_;
}

Timeline::Number Timeline::add_passed(std::optional<std::string> fault) {
  const std::lock_guard lock(mutex_);
  while (!ahead_.empty()) pass_first();
  ++latest_;
  if (fault) faults_.emplace(latest_, std::move(*fault));
  return latest_;
}

void Timeline::pass(Number point) {
  const std::lock_guard lock(mutex_);
  while (!ahead_.empty() && ahead_.front().number <= point) pass_first();
}

void Timeline::pass_first() {
  const Point point = std::move(ahead_.front());
  ahead_.pop_front();
  if (auto fault = point.duty()) faults_.emplace(point.number, std::move(*fault));
}

std::optional<std::string> Timeline::take_fault(Number point) {
  const std::lock_guard lock(mutex_);
  const auto first = faults_.begin();
  const auto end = faults_.upper_bound(point);
  if (first == end) return {};
  std::string message = std::move(first->second);
  faults_.erase(first, end);
  return message;
}

}  // namespace kiln::runtime
