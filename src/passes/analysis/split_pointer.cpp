#include "passes/analysis/split_pointer.hpp"

namespace kiln::passes {

using namespace ir;

SplitPointer split_pointer(const Function& function, Value pointer) {
  std::uint64_t offset = 0;
  while (const Instruction* step = function.definition(pointer, Op::offset)) {
    const std::optional<Constant> bytes = function.constant(step->operands[1]);
    if (!bytes) break;
    offset += bytes->bits;
    pointer = step->operands[0];
  }
  return {pointer, static_cast<std::int64_t>(offset)};
}

VariableId addressed_variable(const Function& function, Value base) {
  const Instruction* address = function.definition(base, Op::address);
  return address ? address->variable() : VariableId{};
}

VariableId evident_root(const Function& function, Value pointer) {
  constexpr int most_steps = 8;
  for (int count = 0; count < most_steps; ++count) {
    const Instruction* step = function.definition(pointer, Op::offset);
    if (!step) break;
    pointer = step->operands[0];
  }
  return addressed_variable(function, pointer);
}

}  // namespace kiln::passes
