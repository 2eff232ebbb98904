// WGSL's words for the IR's types and operations.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/function.hpp"

namespace kiln::webgpu {

std::string_view spell(ir::Type type);

/// An operation that has a result and touches no memory.
std::string spell_operation(const ir::Function& function, const ir::Instruction& instruction,
                            std::vector<std::string> operands);

std::string_view atomic_function(ir::AtomicOp op);

}  // namespace kiln::webgpu
