// For a GPU whose threads keep their stacks and heaps in a buffer.
#pragma once

#include <optional>

#include "image/kernel_image.hpp"
#include "image/thread_memory.hpp"
#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"

namespace kiln::targets {

/// None if the kernel has no heap, and no stack or one that the device can afford as local memory.
/// The device has that memory, and that many cores.
std::optional<Scratch> scratch_for(const KernelImage& image, thread_memory::Sizes sizes,
                                   std::int64_t memory_bytes, int compute_units, bool is_gpu);

/// Takes the place of spreading indices over threads, for a kernel with a Scratch.
Tiling lower_to_threads_with_scratch(passes::Runner& runner, const Kernel& kernel);

}  // namespace kiln::targets
