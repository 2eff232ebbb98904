// How OpenCL C says kiln's types, constants and operations.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/function.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// Integers are unsigned, so that they wrap.
std::string_view spell(ir::Type type);
std::string spell(ir::Constant constant);

/// The expression for an operation without effects, other than one on pointers.
std::string spell_operation(const ir::Function& function, const ir::Instruction& instruction,
                            const std::vector<std::string>& operands, const Target& target);

/// The type that a load or store moves, such as "uchar" or "float4".
std::string spell_accessed_type(const ir::Function& function, const ir::Instruction& access);

/// The call for an `atomic` or `compare_exchange`, without its fences.
std::string spell_atomic(const ir::Function& function, const ir::Instruction& atomic,
                         const std::vector<std::string>& operands);

}  // namespace kiln::opencl
