#include "passes/analysis/float_sums.hpp"

#include <algorithm>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

using namespace ir;

bool has_sum(const Module& module, Type type) {
  return std::ranges::any_of(module.functions, [&](const Function& function) {
    if (!function.contains(Op::atomic)) return false;
    const Table<Instruction, AtomicForm> forms = find_atomic_forms(function);
    return function.contains([&](const Instruction& each) {
      return forms[each.id] == AtomicForm::sum && function.type(each.result()) == type;
    });
  });
}

FloatSums::FloatSums(const Module& module)
    : roots_(module), is_watched_(module.variables), has_other_use_(module.variables) {
  for (const FunctionId id : module.functions.handles()) {
    forms_.push_back(find_atomic_forms(module.functions[id]));
    module.functions[id].walk([&](const Instruction& access) {
      if (!is_access(access.op) || is_sum(id, access)) return;
      for (const VariableId root : roots_.of(id, access.operands[0])) {
        has_other_use_[root] = true;
        is_watched_[root] |= !is_plain_access(access);
      }
    });
  }
}

bool FloatSums::is_unwatched(FunctionId function, const Instruction& instruction) const {
  return is_sum_apart_from(is_watched_, function, instruction);
}

bool FloatSums::is_only_use(FunctionId function, const Instruction& instruction) const {
  return is_sum_apart_from(has_other_use_, function, instruction);
}

bool FloatSums::is_sum_apart_from(const Table<Variable, bool>& others, FunctionId function,
                                  const Instruction& instruction) const {
  return is_sum(function, instruction) &&
         std::ranges::none_of(roots_.of(function, instruction.operands[0]),
                              [&](VariableId root) { return others[root]; });
}

}  // namespace kiln::passes
