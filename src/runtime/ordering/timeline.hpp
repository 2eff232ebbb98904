#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/backend.hpp"
#include "runtime/ordering/fault_report.hpp"

namespace kiln::runtime {

class Past;

/// The points in one stream's work that the host can wait for: one for each event, download or
/// wait. A point may have a duty, which is work for the host once the device has passed it, such as
/// copying a download out of staging memory or reading a fault record. The timeline does the duties
/// in order, and keeps the faults that they find. Any thread may use it, and it never waits.
class Timeline {
 public:
  /// Counts points from 1, in the stream's order.
  using Number = std::uint64_t;
  /// Gives the message of a fault in the work since the previous point, if there was one.
  using Duty = std::function<std::optional<std::string>()>;

  /// `past` is the work of other streams that the point follows, if any. Their duties come first.
  Number add(std::shared_ptr<const Marker> marker, std::shared_ptr<const Past> past, Duty duty);
  /// Adds a point that the device has passed, as it has all others.
  Number add_passed(std::optional<std::string> fault);
  /// The first point that will cover the work which the stream is given now.
  Number next() const { return latest_ + 1; }

  /// Does the duties up to a point that the device has passed.
  void pass(Number point);
  /// The same for a point that the device may not have passed, as far as it has.
  void pass_reached(Number point);
  /// Drops all duties, for a device that has failed and is closing.
  void abandon();

  /// The program knows that the work up to there is done, so whatever it queues next follows that.
  void note_awaited(Number point);
  bool is_awaited(Number point) const { return awaited_ >= point; }

  FaultList& faults() const { return *faults_; }

 private:
  struct Point {
    Number number;
    std::shared_ptr<const Marker> marker;
    std::shared_ptr<const Past> past;
    Duty duty;
  };

  void pass_while(const std::function<bool(const Point&)>& is_due);

  std::mutex mutex_;
  std::atomic<Number> latest_ = 0;
  std::atomic<Number> awaited_ = 0;
  std::deque<Point> ahead_;
  const std::shared_ptr<FaultList> faults_ = std::make_shared<FaultList>();
};

/// A stream's work up to one of its points.
struct Moment {
  std::shared_ptr<Timeline> timeline;
  Timeline::Number point = 0;

  bool is_awaited() const { return timeline->is_awaited(point); }
};

}  // namespace kiln::runtime
