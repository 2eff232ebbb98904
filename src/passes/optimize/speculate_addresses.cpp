#include "passes/optimize/speculate_addresses.hpp"

#include <algorithm>
#include <utility>

#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::size_t longest_side = 24;

class Speculator {
 public:
  Speculator(const Module& module, Function& function) : module_(module), function_(function) {}

  bool run() {
    visit(function_.body);
    return changed_;
  }

 private:
  void visit(Region& region) {
    Region reordered;
    for (const InstructionId id : region) {
      Instruction& instruction = function_.instructions[id];
      for (Region& inner : instruction.regions) {
        visit(inner);
        if (instruction.op == Op::if_else && is_short(instruction, inner)) move(inner, reordered);
      }
      reordered.push_back(id);
    }
    region = std::move(reordered);
  }

  /// A side that leaves for further away is mostly a rare case.
  bool is_short(const Instruction& branch, const Region& side) const {
    const Instruction& last = function_.instructions[side.back()];
    return side.size() <= longest_side && last.op == Op::exit && last.target() == branch.id;
  }

  void move(Region& side, Region& front) {
    const Region chosen = leading_to_addresses(side, free_of(side));
    side.erase_if([&](InstructionId id) { return std::ranges::count(chosen, id) != 0; });
    front.insert(front.end(), chosen.begin(), chosen.end());
    changed_ |= !chosen.empty();
  }

  /// The instructions of a side that could be done before it.
  Region free_of(const Region& side) const {
    Region movable;
    Values staying;
    for (const InstructionId id : side) {
      const Instruction& instruction = function_.instructions[id];
      const Values& operands = instruction.operands;
      if ((is_cheap(instruction.op) || reads_fixed_place(module_, function_, instruction)) &&
          std::ranges::find_first_of(operands, staying) == operands.end()) {
        movable.push_back(id);
      } else {
        staying.insert(staying.end(), instruction.results.begin(), instruction.results.end());
      }
    }
    return movable;
  }

  Region leading_to_addresses(const Region& side, const Region& movable) const {
    Region chosen;
    Values needed;
    for (auto id = side.rbegin(); id != side.rend(); ++id) {
      const Instruction& instruction = function_.instructions[*id];
      const Values& results = instruction.results;
      if (std::ranges::count(movable, *id) == 0) {
        if (is_access(instruction.op)) needed.push_back(instruction.operands[0]);
      } else if (std::ranges::find_first_of(results, needed) != results.end()) {
        needed.insert(needed.end(), instruction.operands.begin(), instruction.operands.end());
        chosen.insert(chosen.begin(), *id);
      }
    }
    return chosen;
  }

  const Module& module_;
  Function& function_;
  bool changed_ = false;
};

}  // namespace

bool speculate_addresses(Module& module) {
  bool changed = false;
  for (Function& function : module.functions) {
    if (!Speculator(module, function).run()) continue;
    rewrite_function<Rewriter>(function);  // Puts the handles in order again.
    changed = true;
  }
  return changed;
}

}  // namespace kiln::passes
