#include "passes/workarounds/loop_budget.hpp"

#include "passes/analysis/atomic_forms.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/analysis/trip_count.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Far below the budget, since later passes wrap loops in others, and divide i64 in a few
/// iterations.
constexpr std::size_t safe_iterations = 1024;

/// The most iterations that one call of a function makes in all, or else more than
/// `safe_iterations`.
class IterationCounter {
 public:
  IterationCounter(const Function& function, const Table<Function, std::size_t>& callees)
      : function_(function), callees_(callees), trips_(function) {}

  std::size_t in(const Region& region) {
    std::size_t total = 0;
    for (const InstructionId id : region) {
      total += in(function_.instructions[id]);
      if (total > safe_iterations) return safe_iterations + 1;
    }
    return total;
  }

 private:
  std::size_t in(const Instruction& instruction) {
    if (instruction.op == Op::call) return callees_[instruction.callee()];
    if (is_integer_division(instruction.op))
      return function_.type(instruction.result()) == Type::i64 ? 1 : 0;
    if (is_float_atomic(instruction)) return safe_iterations + 1;
    std::size_t inside = 0;
    for (const Region& region : instruction.regions) inside += in(region);
    if (instruction.op != Op::loop) return inside;
    const auto count =
        trips_.count(instruction, {.iterations = safe_iterations, .work = 32 * safe_iterations});
    return count ? count->iterations * (1 + inside) : safe_iterations + 1;
  }

  const Function& function_;
  const Table<Function, std::size_t>& callees_;
  TripCounter trips_;
};

bool may_spend_the_budget(const Module& module) {
  Table<Function, std::size_t> iterations(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    iterations[id] = IterationCounter(function, iterations).in(function.body);
  }
  return iterations[module.entry] > safe_iterations;
}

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

}  // namespace

/// No compiler can know how often it repeats, or has a closed form for x * x + 1.
Value emit_test_for_cut_loops(Builder& build, Value unknown_zero) {
  constexpr int iterations = 3;
  constexpr int expected = 26;
  const Value first = build.op(Op::add, {unknown_zero, build.i32(iterations)});
  const Values last = build.loop({first, build.i32(1)}, {Type::i32}, [&](const Instruction& loop) {
    const Value left = build.op(Op::sub, {loop.parameters()[0], build.i32(1)});
    const Value square = build.op(Op::mul, {loop.parameters()[1], loop.parameters()[1]});
    const Value next = build.op(Op::add, {square, build.i32(1)});
    build.if_then(build.op(Op::eq, {left, build.i32(0)}), [&] { build.exit(loop, {next}); });
    build.repeat(loop, {left, next});
  });
  return build.op(Op::ne, {last[0], build.i32(expected)});
}

void trap_if_loops_were_cut(Module& module) {
  if (!may_spend_the_budget(module)) return;
  const SiteId site = module.sites.add({loops_were_cut, ""});
  Function& entry = module.functions[module.entry];
  Function result = declaration_like(entry);
  Builder build(result);
  build.block({},
              [&](const Instruction& body) { ExitForReturn(entry, build, body).rewrite_body({}); });
  build.if_then(emit_test_for_cut_loops(build, build.op(Op::opaque_zero, {})),
                [&] { build.append({Op::trap, {}, site.index}); });
  build.ret();
  entry = std::move(result);
}

}  // namespace kiln::passes
