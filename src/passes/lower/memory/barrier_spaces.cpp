#include "passes/lower/memory/barrier_spaces.hpp"

#include <algorithm>

#include "passes/analysis/access_order.hpp"
#include "passes/analysis/variable_uses.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

class Narrower {
 public:
  explicit Narrower(Module& module)
      : module_(module),
        entry_(module.functions[module.entry]),
        uses_(find_variable_uses(module)),
        order_(module) {}

  void run() { visit(entry_.body, true); }

 private:
  /// `is_ordered` tells that no buffer has been accessed since the last barrier, which has then
  /// done all that this one could. Returns whether the region accesses any.
  bool visit(const Region& region, bool is_ordered) {
    bool accesses_any = false;
    for (const InstructionId id : region) {
      Instruction& instruction = entry_.instructions[id];
      bool accesses =
          instruction.op == Op::call ||
          (is_access(instruction.op) && matters(accessed_variable(entry_, instruction)));
      for (const Region& inner : instruction.regions) {
        accesses |= visit(inner, is_ordered && instruction.op != Op::loop);
      }
      accesses_any |= accesses;
      is_ordered &= !accesses;
      if (instruction.op != Op::barrier) continue;
      if (is_ordered || !stands_between_accesses(id)) instruction.attributes.space = Space::shared;
      is_ordered = true;
    }
    return accesses_any;
  }

  bool matters(VariableId id) const {
    return module_.variables[id].space == Space::buffer && uses_[id].is_written;
  }

  bool stands_between_accesses(InstructionId barrier) const {
    return std::ranges::any_of(module_.variables.handles(), [&](VariableId id) {
      return matters(id) && order_.may_be_accessed_around(id, barrier);
    });
  }

  const Module& module_;
  Function& entry_;
  Table<Variable, VariableUse> uses_;
  AccessOrder order_;
};

}  // namespace

void narrow_barriers(Module& module) {
  if (module.functions[module.entry].contains(Op::barrier)) Narrower(module).run();
}

}  // namespace kiln::passes
