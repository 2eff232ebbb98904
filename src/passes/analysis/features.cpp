#include "passes/analysis/features.hpp"

#include <algorithm>
#include <set>

#include "passes/analysis/atomic_forms.hpp"
#include "passes/analysis/named_variables.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

void note(const Function& function, const Instruction& instruction, AtomicForm form,
          FeatureUse& use) {
  const auto is_double = [&](Value value) { return function.type(value) == Type::f64; };
  use.doubles |= std::ranges::any_of(instruction.operands, is_double) ||
                 std::ranges::any_of(instruction.results, is_double);
  switch (instruction.op) {
    case Op::barrier:
    case Op::barrier_count: use.barriers = true; break;
    case Op::warp_barrier:
    case Op::shuffle:
    case Op::shuffle_up:
    case Op::shuffle_down:
    case Op::shuffle_xor:
    case Op::read_lane:
    case Op::ballot: use.warps = true; break;
    case Op::atomic:
    case Op::compare_exchange:
      use.atomics_64 |=
          bit_width(function.accessed_type(instruction)) == 64 && form == AtomicForm::general;
      (form == AtomicForm::reduction ? use.atomic_reductions : use.atomics) = true;
      break;
    case Op::allocate_shared: use.shared_memory = true; break;
    case Op::fence: use.atomics = true; break;
    default: break;
  }
}

}  // namespace

FeatureUse find_features(const Module& module) {
  FeatureUse use;
  std::set<VariableId> shared;
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    const Table<Instruction, AtomicForm> forms = find_atomic_forms(function);
    function.walk([&](const Instruction& instruction) {
      note(function, instruction, forms[instruction.id], use);
    });
    use.doubles |= std::ranges::count(function.types(function.parameters), Type::f64) != 0;
    shared.merge(named_variables(module, function, Space::shared));
  }
  use.shared_memory |= !shared.empty();
  for (const VariableId id : shared) {
    const Variable& variable = module.variables[id];
    use.shared_bytes =
        round_up<std::uint64_t>(use.shared_bytes, variable.alignment) + variable.size;
  }
  return use;
}

bool orders_between_groups(const ir::Module& module) {
  bool found = false;
  for (const ir::Function& function : module.functions) {
    function.walk([&](const ir::Instruction& instruction) {
      const ir::Attributes& attributes = instruction.attributes;
      found |= attributes.scope == ir::Scope::device &&
               (instruction.op == ir::Op::fence || attributes.order != ir::Order::relaxed);
    });
  }
  return found;
}

}  // namespace kiln::passes
