#include "passes/optimize/decide_whole_groups.hpp"

#include "passes/analysis/reached_operations.hpp"
#include "passes/analysis/uniformity.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

class Decider final : public Rewriter {
 public:
  /// With no `uniformity`, no group is taken to be whole.
  Decider(const Function& entry, Builder& builder, const Uniformity* uniformity)
      : Rewriter(entry, builder), uniformity_(uniformity) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::group_is_whole) {
      copy(instruction);
      return;
    }
    const bool is_whole =
        uniformity_ != nullptr && uniformity_->reach(instruction.id) == Reach::all;
    bind(instruction.result(), build.i32(is_whole ? 1 : 0));
  }

  const Uniformity* uniformity_;
};

}  // namespace

void decide_whole_groups(Module& module) {
  Function& entry = module.functions[module.entry];
  if (!entry.contains(Op::group_is_whole)) return;
  const auto traps = functions_reaching(module, Op::trap);
  bool calls_trap = false;
  entry.walk(
      [&](const Instruction& call) { calls_trap |= call.op == Op::call && traps[call.callee()]; });
  if (calls_trap) return rewrite_function<Decider>(entry, nullptr);
  const Uniformity uniformity(module);
  rewrite_function<Decider>(entry, &uniformity);
}

}  // namespace kiln::passes
