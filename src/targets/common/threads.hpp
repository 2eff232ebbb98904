// How a launch's indices are spread over the threads of a GPU.
#pragma once

#include <cstdint>

#include "passes/runner.hpp"
#include "targets/common/gpu.hpp"
#include "targets/common/kernel.hpp"

namespace kiln::targets {

/// The group to propose for a launch, shaped so that few of its threads fall outside the extent.
GroupShape group_for(const Extent& extent, const Gpu& gpu);

/// Halves a group whose sides are powers of two until it has no more threads than that, or one.
GroupShape with_at_most(std::uint64_t threads, GroupShape group);

/// Makes the entry what one thread of the grid runs, with its accesses merged. For a launch over an
/// extent, that chooses the group, and how many indices each thread has. Sets the code's tiling and
/// divisors, and adds to its wishes.
void lower_to_threads(passes::Runner& runner, const Kernel& kernel, const Gpu& gpu, Code& code);

/// Has a thread's loops wait for several loads at once, and merges those. Drivers keep many such
/// loops rolled. Returns how many registers the driver should let each thread have, or 0 if that is
/// left to it.
std::uint32_t overlap_loads(passes::Runner& runner, const Tiling& tiling, const Gpu& gpu,
                            const Wishlist& wishes);

}  // namespace kiln::targets
