// NVIDIA's driver has no sub-groups, and its native_ functions spend instructions on subnormals.
// But it takes PTX's own instructions as inline assembly.
#pragma once

#include <string_view>

#include "ir/module.hpp"
#include "support/code_writer.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// A call of the function that does the operation, as a pattern with {0} and {1} for its operands.
/// Empty if there is none.
std::string_view ptx_pattern(ir::Op op);

/// Defines those that the module needs.
void print_ptx_functions(const ir::Module& module, const Target& target, CodeWriter& out);

}  // namespace kiln::opencl
