#include "passes/optimize/remove_dead_stores.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <vector>

#include "passes/analysis/memory_effects.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Remembering no more keeps the pass linear.
constexpr std::size_t most_remembered = 48;

bool covers(const MemoryLocation& outer, const MemoryLocation& inner) {
  const std::uint64_t start = static_cast<std::uint64_t>(inner.start.offset) -
                              static_cast<std::uint64_t>(outer.start.offset);
  return outer.start.base == inner.start.base && start < outer.size &&
         inner.size <= outer.size - start;
}

/// Walks each region backwards, with the places that are going to be overwritten unread.
class DeadStores {
 public:
  explicit DeadStores(const FunctionMemory& memory) : memory_(memory) {
    visit(memory.function.body);
  }

  std::set<InstructionId> found;

 private:
  using Places = std::vector<MemoryLocation>;

  void visit(const Region& region) {
    Places doomed;
    for (const InstructionId id : std::views::reverse(region)) {
      const Instruction& instruction = memory_.function.instructions[id];
      for (const Region& inner : instruction.regions) visit(inner);
      if (is_compound(instruction.op)) {
        const Effects& effects = memory_.effects_of(instruction);
        std::erase_if(doomed, [&](const MemoryLocation& place) {
          return effects.may_leave || effects.may_read(place);
        });
      } else if (is_plain_access(instruction)) {
        visit_access(instruction, doomed);
      } else if (orders_accesses(instruction)) {
        doomed.clear();
      }
    }
  }

  void visit_access(const Instruction& access, Places& doomed) {
    const MemoryLocation location = memory_.locate(access);
    if (access.op == Op::load) {
      std::erase_if(doomed, [&](const auto& place) { return may_overlap(place, location); });
    } else if (std::ranges::any_of(doomed, [&](auto& place) { return covers(place, location); })) {
      found.insert(access.id);
    } else {
      if (doomed.size() == most_remembered) doomed.erase(doomed.begin());
      doomed.push_back(location);
    }
  }

  FunctionMemory memory_;
};

class Remover final : public Rewriter {
 public:
  Remover(const Function& function, Builder& builder, const std::set<InstructionId>& dead)
      : Rewriter(function, builder), dead_(dead) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (!dead_.contains(instruction.id)) copy(instruction);
  }

  const std::set<InstructionId>& dead_;
};

}  // namespace

void remove_dead_stores(Module& module) {
  const MemoryEffects effects(module);
  for (const FunctionId id : module.functions.handles()) {
    const DeadStores dead(effects.of(id));
    if (!dead.found.empty()) rewrite_function<Remover>(module.functions[id], dead.found);
  }
}

}  // namespace kiln::passes
