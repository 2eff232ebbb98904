#include "passes/analysis/loop_counters.hpp"

#include "passes/analysis/known_bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// The x of `x + 1`, or none.
Value incremented(const Function& function, Value value) {
  const Instruction* sum = function.definition(value, Op::add);
  const bool adds_one = sum && function.constant(sum->operands[1]) == Constant{Type::i32, 1};
  return adds_one ? sum->operands[0] : Value{};
}

}  // namespace

Table<Instruction, Value> find_loop_counters(const Module& module, const Function& function) {
  Table<ValueInfo, bool> is_compared(function.values);
  Table<ValueInfo, bool> changes_otherwise(function.values);
  function.walk([&](const Instruction& instruction) {
    const bool compares = instruction.op >= Op::eq && instruction.op <= Op::ule;
    for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
      const Value operand = instruction.operands[index];
      const Value before = incremented(function, operand);
      if (compares) is_compared[before ? before : operand] = true;
      if (instruction.op != Op::repeat) continue;
      const Value parameter = function.instructions[instruction.target()].parameters()[index];
      changes_otherwise[parameter] |= before != parameter;
    }
  });

  const Table<ValueInfo, KnownBits> known = find_known_bits(module, function);
  Table<Instruction, Value> counters(function.instructions);
  function.walk([&](const Instruction& loop) {
    for (std::size_t index = 0; index < loop.parameters().size(); ++index) {
      const Value parameter = loop.parameters()[index];
      if (function.type(parameter) == Type::i32 && is_compared[parameter] &&
          !changes_otherwise[parameter] && known[loop.operands[index]].is_non_negative(Type::i32)) {
        counters[loop.id] = parameter;
      }
    }
  });
  return counters;
}

}  // namespace kiln::passes
