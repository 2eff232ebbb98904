// Warps made of OpenCL's sub-groups, or NVIDIA's own, for the kernels in which that is safe.
#pragma once

#include <string>

#include "ir/module.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// Whether a kernel has warp operations that may use the device's own. It has `no_traps`, and
/// its exchanges as they were. If so, all of a group's threads reach each barrier together.
bool suits_sub_groups(const ir::Module& module, const Target& target);

/// Whether a lowered kernel has kept its warp operations, and they are not to be inline PTX.
bool uses_sub_groups(const ir::Module& module, const Target& target);

/// A thread's index on one axis, in such a kernel. OpenCL does not say which work-items share a
/// sub-group, so threads are numbered by their sub-groups and their local ids go unused.
std::string spell_thread_index_by_sub_group(const ir::Module& module, unsigned axis,
                                            const Target& target);

}  // namespace kiln::opencl
