#pragma once

#include <memory>

#include "kiln/task.hpp"
#include "runtime/backend.hpp"
#include "runtime/streams/timeline.hpp"

namespace kiln::runtime {

class Stream;

/// A point in a stream's work that the host can wait for.
struct Checkpoint {
  std::shared_ptr<Stream> stream;  ///< First, since it keeps the marker's engine.
  std::shared_ptr<const Marker> marker;
  Timeline::Number number;

  bool is_reached() const;
  /// Throws KernelFault for a fault before it that no other wait has reported.
  void wait() const;
};

Task<> wait_async(std::shared_ptr<const Checkpoint> point);

}  // namespace kiln::runtime
