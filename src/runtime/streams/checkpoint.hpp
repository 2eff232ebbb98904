#pragma once

#include <memory>

#include "kiln/task.hpp"
#include "runtime/backend.hpp"
#include "runtime/ordering/past.hpp"

namespace kiln::runtime {

class Stream;

/// A point in a stream's work that the host can wait for.
struct Checkpoint {
  std::shared_ptr<Stream> stream;  ///< First, since it keeps the marker's engine.
  std::shared_ptr<const Marker> marker;
  Timeline::Number number;
  std::shared_ptr<const Past> past;  ///< Null if it follows no other stream.

  Moment moment() const;

  bool is_reached() const;
  /// Throws KernelFault for a fault in the work that it follows, unless an earlier wait has.
  void wait(const Wait& wait = {}) const;
  /// The same, but leaves any fault to a later wait.
  void reach() const;

 private:
  void pass() const;
};

/// The wait starts now, even if the task is awaited later.
Task<> wait_async(std::shared_ptr<const Checkpoint> point);

}  // namespace kiln::runtime
