#include "passes/lower/memory/mixed_locals.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "passes/analysis/pointer_roots.hpp"
#include "passes/optimize/remove_unused_symbols.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

std::set<VariableId> mixed_variables(const Module& module) {
  const PointerRoots roots(module, PointerRoots::Makers::this_kernel);
  std::set<VariableId> mixed;
  for (const FunctionId id : module.functions.handles()) {
    module.functions[id].walk([&](const Instruction& access) {
      if (!is_access(access.op)) return;
      const PointerRoots::Roots& some = roots.of(id, access.operands[0]);
      if (some.size() > 1) mixed.insert(some.begin(), some.end());
    });
  }
  return mixed;
}

using Offsets = std::map<VariableId, std::uint64_t>;

class Joiner final : public Rewriter {
 public:
  Joiner(const Function& entry, Builder& builder, VariableId whole, const Offsets& offsets)
      : Rewriter(entry, builder), whole_(whole), offsets_(offsets) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::address || !offsets_.contains(instruction.variable())) {
      return void(copy(instruction));
    }
    const auto offset = static_cast<std::int64_t>(offsets_.at(instruction.variable()));
    bind(instruction.result(), build.offset(build.address(whole_), offset));
  }

  VariableId whole_;
  const Offsets& offsets_;
};

}  // namespace

bool join_mixed_locals(Module& module, std::uint64_t most_bytes) {
  const std::set<VariableId> mixed = mixed_variables(module);
  Variable whole{"joined", Space::local, 0, 1};
  Offsets offsets;
  Function& entry = module.functions[module.entry];
  entry.walk([&](const Instruction& each) {
    if (each.op != Op::address || !mixed.contains(each.variable()) ||
        offsets.contains(each.variable()))
      return;
    const Variable& part = module.variables[each.variable()];
    if (part.space != Space::local) return;
    whole.alignment = std::max(whole.alignment, part.alignment);
    offsets[each.variable()] = round_up<std::uint64_t>(whole.size, part.alignment);
    whole.size = offsets[each.variable()] + part.size;
  });
  if (offsets.size() < 2 || whole.size > most_bytes) return false;
  rewrite_function<Joiner>(entry, module.variables.add(std::move(whole)), offsets);
  remove_unused_symbols(module);
  return true;
}

}  // namespace kiln::passes
