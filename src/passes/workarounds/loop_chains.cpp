#include "passes/workarounds/loop_chains.hpp"

#include "passes/analysis/uniformity.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr int longest_chain = 3;

/// For each function, the loops that a call of it adds to the chain.
using Links = Table<Function, int>;

class BreakChains final : public Rewriter {
 public:
  BreakChains(const Function& function, Builder& builder, const Links& of_callees, int& links)
      : Rewriter(function, builder), of_callees_(of_callees), links_(links) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const bool is_wrapper = instruction.op == Op::switch_on && instruction.cases.empty();
    const int added = instruction.op == Op::call
                          ? of_callees_[instruction.callee()]
                          : static_cast<int>(instruction.op == Op::loop || is_wrapper);
    if (links_ + added <= longest_chain || added == 0 || has_meeting(instruction)) {
      links_ += added;
      return void(copy(instruction));
    }
    links_ = added;
    bind(instruction.results,
         build.loop({}, source.types(instruction.results), [&](const Instruction& once) {
           const Values results = copy(instruction).results;
           const Value never = build.op(Op::ne, {build.op(Op::opaque_zero, {}), build.i32(0)});
           build.if_then(never, [&] { build.repeat(once, {}); });
           build.exit(once, results);
         }));
  }

  bool has_meeting(const Instruction& instruction) const {
    bool found = false;
    source.walk({instruction.id}, [&](const Instruction& inner) { found |= is_meeting(inner.op); });
    return found;
  }

  const Links& of_callees_;
  int& links_;
};

}  // namespace

void break_loop_chains(Module& module) {
  Links links(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) {
    rewrite_function<BreakChains>(module.functions[id], links, links[id]);
  }
}

}  // namespace kiln::passes
