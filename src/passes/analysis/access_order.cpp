#include "passes/analysis/access_order.hpp"

#include <algorithm>

#include "passes/analysis/variable_uses.hpp"

namespace kiln::passes {

using namespace ir;

AccessOrder::AccessOrder(const Module& module)
    : times_(module.functions[module.entry].instructions),
      spans_(module.variables),
      accesses_(module.functions) {
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    function.walk([&](const Instruction& instruction) {
      accesses_[id].merge(accesses_of(function, instruction));
    });
  }
  visit(module.functions[module.entry], module.functions[module.entry].body, false);
}

AccessOrder::Accesses AccessOrder::accesses_of(const Function& function,
                                               const Instruction& instruction) const {
  if (instruction.op == Op::call) return accesses_[instruction.callee()];
  if (!is_access(instruction.op) || instruction.attributes.space != Space::buffer) return {};
  return {{accessed_variable(function, instruction), changes_memory(instruction)}};
}

void AccessOrder::visit(const Function& entry, const Region& region, bool is_in_loop) {
  for (const InstructionId id : region) {
    const Instruction& instruction = entry.instructions[id];
    times_[id] = is_in_loop ? now_ : ++now_;
    for (const auto& [buffer, writes] : accesses_of(entry, instruction)) {
      Span& span = spans_[buffer];
      span.first = std::min(span.first, now_);
      if (writes) span.first_write = std::min(span.first_write, now_);
      span.last = now_;
    }
    for (const Region& inner : instruction.regions) {
      visit(entry, inner, is_in_loop || instruction.op == Op::loop);
    }
  }
}

}  // namespace kiln::passes
