#include "passes/lower/numbers/approximate_floats.hpp"

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class Approximator : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    const Values& in = instruction.operands;
    const bool is_slow = instruction.op == Op::fdiv || instruction.op == Op::sqrt;
    if (!is_slow || source.type(in[0]) != Type::f32) {
      copy(instruction);
    } else if (instruction.op == Op::sqrt) {
      bind(instruction.result(), build.op(Op::sqrt_approx, {map(in[0])}));
    } else if (source.constant(in[0]) == Constant::of_float(Type::f32, 1)) {
      bind(instruction.result(), reciprocal(in[1]));
    } else {
      bind(instruction.result(), build.op(Op::fmul, {map(in[0]), reciprocal(in[1])}));
    }
  }

  Value reciprocal(Value divisor) {
    const Instruction* root = source.definition(divisor);
    if (root && root->op == Op::sqrt) return build.op(Op::rsqrt_approx, {map(root->operands[0])});
    return build.op(Op::rcp_approx, {map(divisor)});
  }
};

}  // namespace

bool approximate_floats(Module& module) {
  return rewrite_functions_with<Approximator>(module, is_one_of<Op::fdiv, Op::sqrt>);
}

}  // namespace kiln::passes
