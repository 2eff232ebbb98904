#pragma once

#include "targets/cpu/function_text.hpp"

namespace kiln::cpu {

/// Prints an operation that computes from its operands alone, on scalars or on vectors.
void print_arithmetic(FunctionText& out, const ir::Instruction& instruction);

}  // namespace kiln::cpu
