#include "passes/optimize/hoist_invariants.hpp"

#include <algorithm>

#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// An instruction's depth is the number of loops around it.
class Placement {
 public:
  Placement(const Module& module, const Function& function)
      : before(function.instructions),
        is_hoisted(function.instructions),
        module_(module),
        function_(function),
        depths_(function.values) {
    visit(function.body, false);
  }

  Table<Instruction, Region> before;  ///< Each loop.
  Table<Instruction, bool> is_hoisted;
  bool moves_anything = false;

 private:
  /// `surely_runs` says that the region starts whenever the innermost loop does.
  void visit(const Region& region, bool surely_runs) {
    // What leads to a trap runs at most once, and is not worth a register.
    const bool is_cold = function_.instructions[region.back()].op == Op::trap;
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      place(instruction, is_cold ? loops_.size() : least_depth(instruction, surely_runs));
      surely_runs &= !is_construct(instruction.op) && !orders_accesses(instruction);

      const bool is_loop = instruction.op == Op::loop;
      if (is_loop) loops_.push_back(id);
      for (const Value parameter : instruction.parameters()) depths_[parameter] = loops_.size();
      for (const Region& inner : instruction.regions) visit(inner, is_loop);
      if (is_loop) loops_.pop_back();
    }
  }

  void place(const Instruction& instruction, std::size_t depth) {
    for (const Value result : instruction.results) depths_[result] = depth;
    if (depth == loops_.size()) return;
    before[loops_[depth]].push_back(instruction.id);
    is_hoisted[instruction.id] = true;
    moves_anything = true;
  }

  std::size_t least_depth(const Instruction& instruction, bool surely_runs) const {
    std::size_t depth = loops_.size();
    if (is_pure(instruction.op) || reads_fixed_place(module_, function_, instruction)) {
      depth = 0;
    } else if (surely_runs && is_plain_access(instruction) && instruction.attributes.read_only) {
      depth -= 1;
    }
    for (const Value operand : instruction.operands) depth = std::max(depth, depths_[operand]);
    return depth;
  }

  const Module& module_;
  const Function& function_;
  Table<ValueInfo, std::size_t> depths_;
  std::vector<InstructionId> loops_;
};

class Hoister : public Rewriter {
 public:
  Hoister(const Function& function, Builder& builder, const Placement& placement)
      : Rewriter(function, builder), placement_(placement) {}

 private:
  void rewrite(const Instruction& instruction) override {
    for (const InstructionId id : placement_.before[instruction.id]) copy(source.instructions[id]);
    if (!placement_.is_hoisted[instruction.id]) copy(instruction);
  }

  const Placement& placement_;
};

}  // namespace

void hoist_invariants(Module& module) {
  for (Function& function : module.functions) {
    if (!function.contains(Op::loop)) continue;
    const Placement placement(module, function);
    if (placement.moves_anything) rewrite_function<Hoister>(function, placement);
  }
}

}  // namespace kiln::passes
