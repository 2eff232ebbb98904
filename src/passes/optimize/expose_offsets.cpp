#include "passes/optimize/expose_offsets.hpp"

#include "passes/analysis/linear_steps.hpp"
#include "passes/analysis/split_pointer.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// How far into an index expression constants are looked for.
constexpr int search_depth = 6;

/// The parts of an index are combined as i64, where leaving the constant out cannot make them
/// overflow.
class OffsetExposer : public Rewriter {
 public:
  OffsetExposer(const Function& function, Builder& builder, const Module& module, bool wraps)
      : Rewriter(function, builder), steps_(module, function, wraps) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::offset || source.type(instruction.operands[1]) != Type::i64) {
      copy(instruction);
      return;
    }
    const auto [base, outer] = split_pointer(build.function(), map(instruction.operands[0]));
    const Value bytes = instruction.operands[1];
    const Value varying = varying_part(bytes, search_depth);
    const std::uint64_t constant =
        static_cast<std::uint64_t>(outer) + constant_part(bytes, search_depth);
    bind(instruction.result(), build.offset(varying ? build.op(Op::offset, {base, varying}) : base,
                                            static_cast<std::int64_t>(constant)));
  }

  const Instruction* linear_step(Value value, int depth) const {
    return depth > 0 ? steps_.step_to(value) : nullptr;
  }

  std::uint64_t constant_part(Value value, int depth) const {
    if (const auto constant = source.constant(value)) return constant->as_signed();
    const Instruction* step = linear_step(value, depth);
    if (!step) return 0;
    const std::uint64_t first = constant_part(step->operands[0], depth - 1);
    switch (step->op) {
      case Op::add:
      case Op::bit_or: return first + constant_part(step->operands[1], depth - 1);
      case Op::sub: return first - constant_part(step->operands[1], depth - 1);
      case Op::mul:
      case Op::shl: return first * steps_.factor(*step);
      default: return first;
    }
  }

  /// `value` less its constant part, as an i64. None stands for zero.
  Value varying_part(Value value, int depth) {
    if (source.constant(value)) return {};
    if (constant_part(value, depth) == 0) return widened(value);
    const Instruction& step = *linear_step(value, depth);
    const Value first = varying_part(step.operands[0], depth - 1);
    if (step.operands.size() == 1) return first;
    if (step.op == Op::mul || step.op == Op::shl) {
      return first ? build.op(Op::mul, {first, build.constant(Type::i64, steps_.factor(step))})
                   : first;
    }
    const Value second = varying_part(step.operands[1], depth - 1);
    if (!second) return first;
    if (step.op == Op::sub) return build.op(Op::sub, {first ? first : build.i64(0), second});
    return first ? build.op(Op::add, {first, second}) : second;
  }

  Value widened(Value value) {
    return source.type(value) == Type::i64 ? map(value) : build.op(Op::sext, {map(value)});
  }

  LinearSteps steps_;
};

}  // namespace

bool expose_offsets(Module& module) {
  return rewrite_functions_with<OffsetExposer>(module, is_one_of<Op::offset>, module, false);
}

bool expose_wrapping_offsets(Module& module) {
  return rewrite_functions_with<OffsetExposer>(module, is_one_of<Op::offset>, module, true);
}

}  // namespace kiln::passes
