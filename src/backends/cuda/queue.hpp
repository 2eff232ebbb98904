#pragma once

#include <memory>

#include "backends/cuda/resources.hpp"

namespace kiln::cuda {

/// A stream of its own, which does not wait for the default stream of other code in the process.
std::unique_ptr<runtime::Queue> make_queue(Reclaimer& reclaimer);

/// A stream that other code made in the same context, and will destroy.
std::unique_ptr<runtime::Queue> borrow_queue(Reclaimer& reclaimer, StreamHandle stream);

}  // namespace kiln::cuda
