#pragma once

#include <cstdint>

#include "ir/function.hpp"

namespace kiln::passes {

/// The atomics whose results nothing uses, and that a device can have without having the rest.
enum class AtomicForm : std::uint8_t {
  general,
  reduction,  ///< add, min or max of an i32, which may be applied later.
  divisible,  ///< add, and, or or xor of an i64, whose halves may be applied apart.
  sum,        ///< A relaxed fadd, whose operand may be added to those of other threads first.
};

Table<ir::Instruction, AtomicForm> find_atomic_forms(const ir::Function& function);

/// Most devices need a loop for one.
inline bool is_float_atomic(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::atomic && instruction.atomic_op() >= ir::AtomicOp::fadd;
}

/// The operation on values that an atomic applies, for any but `read` and `exchange`.
ir::Op arithmetic_of(ir::AtomicOp op);

}  // namespace kiln::passes
