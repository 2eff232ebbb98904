#include "runtime/ordering/timeline.hpp"

#include <algorithm>
#include <utility>

#include "runtime/ordering/past.hpp"

namespace kiln::runtime {

Timeline::Number Timeline::add(std::shared_ptr<const Marker> marker,
                               std::shared_ptr<const Past> past, Duty duty) {
  std::unique_lock lock(mutex_);
  const Number number = ++latest_;
  ahead_.push_back({number, std::move(marker), std::move(past), std::move(duty)});
  lock.unlock();
  pass_reached(number);  // Or the points of a stream that nobody waits for would pile up.
  return number;
}

Timeline::Number Timeline::add_passed(std::optional<std::string> fault) {
  pass(latest_);
  const std::lock_guard lock(mutex_);
  if (fault) faults_->add(latest_ + 1, std::move(*fault));
  return ++latest_;
}

void Timeline::pass(Number point) {
  pass_while([point](const Point& first) { return first.number <= point; });
}

void Timeline::pass_reached(Number point) {
  pass_while(
      [point](const Point& first) { return first.number <= point && first.marker->is_reached(); });
}

void Timeline::pass_while(const std::function<bool(const Point&)>& is_due) {
  std::unique_lock lock(mutex_);
  while (!ahead_.empty() && is_due(ahead_.front())) {
    if (const auto past = ahead_.front().past) {
      const Number number = ahead_.front().number;
      lock.unlock();  // Passing that past may pass earlier points of this timeline.
      past->pass();
      lock.lock();
      if (ahead_.empty() || ahead_.front().number != number) continue;
    }
    const Point point = std::move(ahead_.front());
    ahead_.pop_front();
    if (auto fault = point.duty()) faults_->add(point.number, std::move(*fault));
  }
}

void Timeline::abandon() {
  const std::lock_guard lock(mutex_);
  ahead_.clear();
}

void Timeline::note_awaited(Number point) {
  Number known = awaited_;
  while (known < point && !awaited_.compare_exchange_weak(known, point)) continue;
}

}  // namespace kiln::runtime
