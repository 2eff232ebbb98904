// Warps as OpenCL's sub-groups, for the kernels in which that is safe. NVIDIA's driver has none,
// but takes PTX's own instructions as inline assembly.
#pragma once

#include <cstdint>
#include <string>

#include "ir/module.hpp"
#include "support/code_writer.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// Whether a kernel has warp operations that the device can run itself. It has `no_traps`, and
/// its exchanges as they were. If so, all of a group's threads reach each barrier together.
bool suits_sub_groups(const ir::Module& module, const Target& target);

enum class NativeWarps : std::uint8_t { none, sub_groups, ptx };

/// What the warp operations that a lowered kernel has kept will be.
NativeWarps native_warps_of(const ir::Module& module, const Target& target);

/// Defines `ptx_lane`, `ptx_shuffle`, `ptx_ballot` and `ptx_warp_barrier`.
void print_ptx_warp_functions(CodeWriter& out);

/// A thread's index on one axis, in a kernel with sub-groups. OpenCL does not say which work-items
/// share a sub-group, so threads are numbered by their sub-groups and their local ids go unused.
std::string spell_thread_index_by_sub_group(const ir::Module& module, unsigned axis,
                                            const Target& target);

}  // namespace kiln::opencl
