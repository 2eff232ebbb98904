#include "passes/combine/deferral.hpp"

#include <algorithm>

#include "passes/analysis/uniformity.hpp"

namespace kiln::passes {

using namespace ir;

bool threads_are_independent(const Module& module) {
  const auto orders_threads = [](const Instruction& each) {
    return is_meeting(each.op) || each.op == Op::fence || each.attributes.is_volatile ||
           each.attributes.order != Order::relaxed;
  };
  return !module.find_variable(Space::shared) &&
         std::ranges::none_of(module.functions, [&](const Function& function) {
           return function.contains(orders_threads);
         });
}

bool PlacedAccess::may_meet(const PlacedAccess& other) const {
  const bool bases_compare = is_in_entry && other.is_in_entry && !is_in_loop && !other.is_in_loop;
  return bases_compare ? may_overlap(location, other.location)
                       : may_share_root(*location.roots, *other.location.roots);
}

namespace {

class Collector {
 public:
  Collector(const Module& module, const PointerRoots& roots) : module_(module), roots_(roots) {}

  std::vector<PlacedAccess> found;

  void visit(FunctionId id, const Region& region, bool is_in_loop) {
    for (const InstructionId each : region) {
      const Instruction& instruction = module_.functions[id].instructions[each];
      if (is_access(instruction.op)) {
        const Space space = roots_.space_of(id, instruction.operands[0]);
        if (space != Space::buffer && space != Space::generic) continue;
        found.push_back({&instruction, locate(module_, roots_, id, instruction),
                         id == module_.entry, is_in_loop});
      }
      for (const Region& inner : instruction.regions) {
        visit(id, inner, is_in_loop || instruction.op == Op::loop);
      }
    }
  }

 private:
  const Module& module_;
  const PointerRoots& roots_;
};

}  // namespace

std::vector<PlacedAccess> buffer_accesses(const Module& module, const PointerRoots& roots) {
  Collector collector(module, roots);
  std::vector<FunctionId> functions = module.callees_first(module.entry);
  std::ranges::reverse(functions);
  for (const FunctionId id : functions) collector.visit(id, module.functions[id].body, false);
  return std::move(collector.found);
}

}  // namespace kiln::passes
