#include "passes/analysis/divisible_atomics.hpp"

namespace kiln::passes {

using namespace ir;

Table<Instruction, bool> find_divisible_atomics(const Function& function) {
  Table<Instruction, bool> is_divisible(function.instructions);
  function.walk([&](const Instruction& instruction) {
    for (const Value operand : instruction.operands) {
      if (const Instruction* used = function.definition(operand)) is_divisible[used->id] = false;
    }
    if (instruction.op != Op::atomic || function.type(instruction.result()) != Type::i64) return;
    const AtomicOp op = instruction.atomic_op();
    is_divisible[instruction.id] = op >= AtomicOp::add && op <= AtomicOp::bit_xor;
  });
  return is_divisible;
}

}  // namespace kiln::passes
