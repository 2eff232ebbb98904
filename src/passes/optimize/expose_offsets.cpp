#include "passes/optimize/expose_offsets.hpp"

#include "passes/analysis/known_bits.hpp"
#include "passes/analysis/split_pointer.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// How far into an index expression constants are looked for.
constexpr int search_depth = 6;

/// Arithmetic on i64 wraps, so it can be regrouped freely. An i32 stands for its sign extension,
/// which only distributes over operations that cannot overflow; the parts are then combined as i64,
/// where leaving the constant out cannot make them overflow either.
class OffsetExposer : public Rewriter {
 public:
  OffsetExposer(const Function& function, Builder& builder, const Module& module)
      : Rewriter(function, builder), known_(find_known_bits(module, function)) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::offset) {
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

  /// The instruction that makes `value` a sum, difference, multiple or extension, if any does.
  const Instruction* linear_step(Value value, int depth) const {
    const Instruction* step = depth > 0 ? source.definition(value) : nullptr;
    if (!step) return nullptr;
    const Values& operands = step->operands;
    const bool is_exact = source.type(value) == Type::i64 || step->attributes.no_signed_wrap;
    const auto only_if = [&](bool holds) { return holds ? step : nullptr; };
    switch (step->op) {
      case Op::sext: return step;
      case Op::zext: return only_if(known_[operands[0]].is_non_negative(Type::i32));
      case Op::add: return only_if(is_exact || is_small_sum(*step));
      case Op::sub: return only_if(is_exact);
      case Op::mul:
      case Op::shl: return only_if(is_exact && factor(*step) != 0);
      case Op::bit_or:  // Without common bits it is an addition that carries nothing.
        return only_if((known_[operands[0]].largest() & known_[operands[1]].largest()) == 0);
      default: return nullptr;
    }
  }

  bool is_small_sum(const Instruction& add) const {
    return known_[add.operands[0]].largest() + known_[add.operands[1]].largest() <= INT32_MAX;
  }

  /// What a `mul` or `shl` multiplies by, or 0 if that is no constant.
  std::uint64_t factor(const Instruction& step) const {
    const std::optional<Constant> constant = source.constant(step.operands[1]);
    if (!constant) return 0;
    if (step.op == Op::mul) return static_cast<std::uint64_t>(constant->as_signed());
    return constant->bits < bit_width(source.type(step.result()))
               ? std::uint64_t{1} << constant->bits
               : 0;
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
      case Op::shl: return first * factor(*step);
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
      return first ? build.op(Op::mul, {first, build.constant(Type::i64, factor(step))}) : first;
    }
    const Value second = varying_part(step.operands[1], depth - 1);
    if (!second) return first;
    if (step.op == Op::sub) return build.op(Op::sub, {first ? first : build.i64(0), second});
    return first ? build.op(Op::add, {first, second}) : second;
  }

  Value widened(Value value) {
    return source.type(value) == Type::i64 ? map(value) : build.op(Op::sext, {map(value)});
  }

  Table<ValueInfo, KnownBits> known_;
};

}  // namespace

void expose_offsets(Module& module) {
  for (Function& function : module.functions) rewrite_function<OffsetExposer>(function, module);
}

}  // namespace kiln::passes
