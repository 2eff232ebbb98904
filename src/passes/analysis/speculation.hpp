#pragma once

#include "ir/op.hpp"

namespace kiln::passes {

inline bool is_integer_division(ir::Op op) {
  return op == ir::Op::sdiv || op == ir::Op::udiv || op == ir::Op::srem || op == ir::Op::urem;
}

/// Whether doing it needlessly is harmless, and costs about a cycle.
inline bool is_cheap(ir::Op op) {
  return is_pure(op) && !is_integer_division(op) && op != ir::Op::fdiv && op != ir::Op::sqrt;
}

}  // namespace kiln::passes
