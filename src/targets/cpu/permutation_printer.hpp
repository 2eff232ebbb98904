#pragma once

#include "targets/cpu/function_text.hpp"

namespace kiln::cpu {

/// Prints a `permute`, for which LLVM has an instruction only if the pattern is fixed.
void print_permutation(FunctionText& out, const ir::Instruction& permute);

}  // namespace kiln::cpu
