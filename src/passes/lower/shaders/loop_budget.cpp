#include "passes/lower/shaders/loop_budget.hpp"

#include <algorithm>

#include "passes/checkpoint.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class ExitForReturn final : public Rewriter {
 public:
  ExitForReturn(const Function& entry, Builder& builder, const Instruction& block)
      : Rewriter(entry, builder), block_(block) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::ret) return build.exit(block_);
    copy(instruction);
  }

  const Instruction& block_;
};

/// No compiler can know how often it goes round, or has a closed form for x * x + 1.
Value is_cut_short(Builder& build) {
  constexpr int rounds = 3;
  constexpr int expected = 26;
  const Value first = build.op(Op::add, {build.op(Op::opaque_zero, {}), build.i32(rounds)});
  const Values last = build.loop({first, build.i32(1)}, {Type::i32}, [&](const Instruction& loop) {
    const Value left = build.op(Op::sub, {loop.parameters[0], build.i32(1)});
    const Value square = build.op(Op::mul, {loop.parameters[1], loop.parameters[1]});
    const Value next = build.op(Op::add, {square, build.i32(1)});
    build.if_then(build.op(Op::eq, {left, build.i32(0)}), [&] { build.exit(loop, {next}); });
    build.repeat(loop, {left, next});
  });
  return build.op(Op::ne, {last[0], build.i32(expected)});
}

}  // namespace

void trap_if_loops_were_cut(Module& module) {
  const auto has_loop = [](const Function& function) { return function.contains(Op::loop); };
  if (std::ranges::none_of(module.functions, has_loop)) return;
  const SiteId site = module.sites.add({loops_were_cut, ""});
  Function& entry = module.functions[module.entry];
  Function result = declaration_like(entry);
  Builder build(result);
  build.block({},
              [&](const Instruction& body) { ExitForReturn(entry, build, body).rewrite_body({}); });
  build.if_then(is_cut_short(build), [&] { build.append({Op::trap, {}, site.index}); });
  build.ret();
  entry = std::move(result);
  checkpoint(module, "trap_if_loops_were_cut");
}

}  // namespace kiln::passes
