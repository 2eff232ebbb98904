#include "passes/lower/numbers/divisions.hpp"

#include "passes/analysis/speculation.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

bool needs_guard(const Function& function, const Instruction& instruction) {
  if (!is_integer_division(instruction.op)) return false;
  const std::optional<Constant> divisor = function.constant(instruction.operands[1]);
  return !divisor || Constant{element_of(divisor->type), divisor->bits}.as_signed() <= 0;
}

/// Divides by 1 instead. That gives the right remainder for -1, and the quotient but for its sign.
class GuardDivisions final : public Rewriter {
 public:
  GuardDivisions(const Function& function, Builder& builder, bool freezes)
      : Rewriter(function, builder), freezes_(freezes) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (!needs_guard(source, instruction)) return void(copy(instruction));
    const Op op = instruction.op;
    Value dividend = map(instruction.operands[0]);
    Value divisor = map(instruction.operands[1]);
    if (freezes_) divisor = build.op(Op::freeze, {divisor});

    const Value zero = build.constant(build.type(divisor), 0);
    const Value one = build.constant(build.type(divisor), 1);
    const Value is_unsafe = op == Op::udiv || op == Op::urem
                                ? build.op(Op::eq, {divisor, zero})
                                : build.op(Op::ule, {build.op(Op::add, {divisor, one}), one});
    if (op == Op::sdiv) {
      dividend = build.select(is_unsafe, build.op(Op::sub, {zero, dividend}), dividend);
    }
    bind(instruction.result(), build.op(op, {dividend, build.select(is_unsafe, one, divisor)}));
  }

  bool freezes_;
};

}  // namespace

void guard_divisions(Module& module, bool freezes) {
  rewrite_functions_with<GuardDivisions>(module, needs_guard, freezes);
}

}  // namespace kiln::passes
