// The operations that WGSL and GLSL write alike. Integers are unsigned throughout.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/function.hpp"

namespace kiln::shader {

/// In a pattern, {0} to {2} are the operands, {3} is the result's type, and {4} and {5} are the
/// unsigned and signed integers. An axis is the first operand, as x, y or z.
std::string_view common_pattern(ir::Op op);

std::string fill_pattern(std::string_view pattern, const ir::Instruction& instruction,
                         std::vector<std::string> operands, std::string_view result_type,
                         std::string_view unsigned_type, std::string_view signed_type);

/// An f32 must be normal or zero. Only wgpu's WGSL has constants of 64 bits.
std::string spell_constant(ir::Constant constant);

}  // namespace kiln::shader
