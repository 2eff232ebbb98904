#include "passes/vectorize/lockstep.hpp"

#include "passes/analysis/uniformity.hpp"
#include "passes/rewriter.hpp"
#include "passes/vectorize/lane_divergence.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Visits each instruction that is in a loop, once.
void walk_loops(const Function& function, const Region& region, auto&& visit) {
  for (const InstructionId id : region) {
    const Instruction& instruction = function.instructions[id];
    for (const Region& inner : instruction.regions) {
      instruction.op == Op::loop ? function.walk(inner, visit) : walk_loops(function, inner, visit);
    }
  }
}

class WarpBarrierRemover final : public Rewriter {
 public:
  WarpBarrierRemover(const Function& entry, Builder& builder, const Uniformity& uniformity)
      : Rewriter(entry, builder), uniformity_(uniformity) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::warp_barrier && uniformity_.reach(instruction.id) == Reach::all)
      return;
    copy(instruction);
  }

  const Uniformity& uniformity_;
};

}  // namespace

bool may_spin(const Module& module) {
  Table<Function, bool> polls(module.functions);
  bool spins = false;
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    Table<ValueInfo, bool> is_used(function.values);
    function.walk([&](const Instruction& instruction) {
      for (const Value operand : instruction.operands) is_used[operand] = true;
    });
    const auto is_poll = [&](const Instruction& instruction) {
      if (instruction.op == Op::call) return polls[instruction.callee()];
      return is_serial(instruction) && instruction.op != Op::store && is_used[instruction.result()];
    };
    function.walk([&](const Instruction& instruction) { polls[id] |= is_poll(instruction); });
    walk_loops(function, function.body,
               [&](const Instruction& instruction) { spins |= is_poll(instruction); });
  }
  return spins;
}

bool exchanges_are_in_step(const Module& module) {
  const Function& entry = module.functions[module.entry];
  const Uniformity uniformity(module);
  bool are_in_step = true;
  walk_loops(entry, entry.body, [&](const Instruction& instruction) {
    const Op op = instruction.op;
    const bool is_exchange =
        is_meeting(op) && !instruction.results.empty() && op != Op::barrier_count;
    are_in_step &= !is_exchange || uniformity.reach(instruction.id) != Reach::some;
  });
  return are_in_step;
}

void remove_warp_barriers_in_step(Module& module) {
  Function& entry = module.functions[module.entry];
  if (entry.contains(Op::warp_barrier))
    rewrite_function<WarpBarrierRemover>(entry, Uniformity(module));
}

}  // namespace kiln::passes
