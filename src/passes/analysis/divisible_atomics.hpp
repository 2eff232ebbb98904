#pragma once

#include "ir/function.hpp"

namespace kiln::passes {

/// The atomics of 64 bits that two of 32 can stand for: add, and, or and xor with a result that
/// nothing uses. Memory is right once all are done, in whatever order their halves ran.
Table<ir::Instruction, bool> find_divisible_atomics(const ir::Function& function);

}  // namespace kiln::passes
