#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/backend.hpp"

namespace kiln::runtime {

/// What the host owes to points in a stream's work once the device has passed them, and the faults
/// before those points that nobody has been told of. Safe from any thread, and never waits.
class Timeline {
 public:
  /// Counts points from 1, in the stream's order.
  using Number = std::uint64_t;
  /// Gives the message of a fault in the work since the previous point, if there was one.
  using Duty = std::function<std::optional<std::string>()>;

  Number add(std::shared_ptr<const Marker> marker, Duty duty);
  /// Adds a point that the device has passed, as it has all others.
  Number add_passed(std::optional<std::string> fault);

  /// Does the duties up to a point that the device has passed.
  void pass(Number point);

  /// Forgets the faults before a point that was passed, and gives the first.
  std::optional<std::string> take_fault(Number point);

 private:
  struct Point {
    Number number;
    std::shared_ptr<const Marker> marker;
    Duty duty;
  };

  void pass_first();

  std::mutex mutex_;
  Number latest_ = 0;
  std::deque<Point> ahead_;
  std::map<Number, std::string> faults_;
};

}  // namespace kiln::runtime
