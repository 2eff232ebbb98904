#include "passes/lower/numbers/wrap_promises.hpp"

#include <vector>

namespace kiln::passes {
namespace {

using namespace ir;

bool is_address_arithmetic(Op op) {
  return op == Op::add || op == Op::sub || op == Op::mul || op == Op::shl || op == Op::sext ||
         op == Op::offset || op == Op::within;
}

void restrict_wrap_promises(Function& function) {
  std::vector<InstructionId> order;
  function.walk([&](const Instruction& instruction) { order.push_back(instruction.id); });

  // Backwards, so that all uses of a value are seen before it.
  Table<ValueInfo, bool> observed(function.values);
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    Instruction& instruction = function.instructions[*id];
    if (is_address_arithmetic(instruction.op) && !observed[instruction.result()]) continue;
    instruction.attributes.no_signed_wrap = false;
    const std::size_t first = is_access(instruction.op) ? 1 : 0;
    for (std::size_t index = first; index < instruction.operands.size(); ++index) {
      observed[instruction.operands[index]] = true;
    }
  }
}

}  // namespace

void restrict_wrap_promises(Module& module) {
  for (Function& function : module.functions) restrict_wrap_promises(function);
}

}  // namespace kiln::passes
