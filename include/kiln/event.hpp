#pragma once

#include <memory>
#include <utility>

#include "kiln/task.hpp"

namespace kiln {

namespace runtime {
struct Checkpoint;
}

/// A point in a queue's work, from Queue::record_event. Its copies stand for the same point.
class Event {
 public:
  /// Holds nothing, and cannot be used until it is given a value.
  Event() = default;

  /// Whether the work before it is done. Never waits.
  [[nodiscard]] bool is_complete() const;

  /// Waits for the work before it, and throws KernelFault if that had one not yet reported.
  void wait() const;
  [[nodiscard]] Task<> wait_async() const;

  /// Waits for both, and gives the time by the device's clock. They may be on different streams.
  /// It does not block once `wait_async` has finished for each.
  [[nodiscard]] double seconds_since(const Event& start) const;

 private:
  friend class Queue;

  explicit Event(std::shared_ptr<const runtime::Checkpoint> point) : point_(std::move(point)) {}

  const runtime::Checkpoint& point() const;

  std::shared_ptr<const runtime::Checkpoint> point_;
};

}  // namespace kiln
