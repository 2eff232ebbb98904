#include "passes/analysis/atomic_forms.hpp"

#include "support/internal_error.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

AtomicForm form_if_unused(const Instruction& atomic, Type type) {
  const AtomicOp op = atomic.atomic_op();
  if (op == AtomicOp::fadd && atomic.attributes.order == Order::relaxed) return AtomicForm::sum;
  const bool is_bitwise = op >= AtomicOp::bit_and && op <= AtomicOp::bit_xor;
  const bool is_extreme = op >= AtomicOp::smin && op <= AtomicOp::umax;
  if (type == Type::i32 && (op == AtomicOp::add || is_extreme)) return AtomicForm::reduction;
  if (type == Type::i64 && (op == AtomicOp::add || is_bitwise)) return AtomicForm::divisible;
  return AtomicForm::general;
}

}  // namespace

Op arithmetic_of(AtomicOp op) {
  switch (op) {
    case AtomicOp::add: return Op::add;
    case AtomicOp::bit_and: return Op::bit_and;
    case AtomicOp::bit_or: return Op::bit_or;
    case AtomicOp::bit_xor: return Op::bit_xor;
    case AtomicOp::smin: return Op::smin;
    case AtomicOp::smax: return Op::smax;
    case AtomicOp::umin: return Op::umin;
    case AtomicOp::umax: return Op::umax;
    case AtomicOp::fadd: return Op::fadd;
    case AtomicOp::fmin: return Op::fmin;
    case AtomicOp::fmax: return Op::fmax;
    case AtomicOp::read:
    case AtomicOp::exchange: break;
  }
  throw InternalError("an atomic operation without arithmetic");
}

Table<Instruction, AtomicForm> find_atomic_forms(const Function& function) {
  Table<Instruction, AtomicForm> forms(function.instructions);
  function.walk([&](const Instruction& instruction) {
    for (const Value operand : instruction.operands) {
      if (const Instruction* used = function.definition(operand)) {
        forms[used->id] = AtomicForm::general;
      }
    }
    if (instruction.op != Op::atomic) return;
    forms[instruction.id] = form_if_unused(instruction, function.type(instruction.result()));
  });
  return forms;
}

}  // namespace kiln::passes
