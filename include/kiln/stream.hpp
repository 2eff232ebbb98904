#pragma once

#include <memory>
#include <utility>

#include "kiln/queue.hpp"

namespace kiln {

namespace detail {
struct NativeAccess;
}

/// A further queue on an accelerator, with the same buffers and kernels. Only events order its work
/// against that of other queues. It may outlive the accelerator.
class Stream : public Queue {
 private:
  friend class Accelerator;
  friend detail::NativeAccess;

  explicit Stream(detail::StreamHandle stream, std::shared_ptr<void> loan = {})
      : Queue(std::move(stream)), loan_(std::move(loan)) {}

  std::shared_ptr<void> loan_;  ///< Of a native stream, which is given back when this goes.
};

}  // namespace kiln
