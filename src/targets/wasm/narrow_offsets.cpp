#include "targets/wasm/narrow_offsets.hpp"

#include "passes/rewriter.hpp"
#include "targets/wasm/target.hpp"

namespace kiln::wasm {
namespace {

using namespace ir;

/// Follows each step of 64-bit arithmetic with the same on the low words, so that those are worked
/// out in the same place.
class NarrowOffsets final : public passes::Rewriter {
 public:
  NarrowOffsets(const Function& function, Builder& builder)
      : Rewriter(function, builder), low_words_(function.values) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Values& in = instruction.operands;
    if (instruction.op == Op::low_word) return bind(instruction.result(), low_word(in[0]));
    if (instruction.op == Op::offset) {
      const Value bytes = build.op(Op::sext, {low_word(in[1])});
      return bind(instruction.result(), build.op(Op::offset, {map(in[0]), bytes}));
    }
    copy(instruction);
    if (is_pure(instruction.op) && element_of(source.type(instruction.result())) == Type::i64) {
      low_words_[instruction.result()] = narrowed(instruction);
    }
  }

  /// None if the result's low word depends on more than those of the operands.
  Value narrowed(const Instruction& step) {
    const Values& in = step.operands;
    switch (step.op) {
      case Op::zext:
      case Op::sext: return map(in[0]);
      case Op::smul_wide:
      case Op::umul_wide: return build.op(Op::mul, map(in));
      case Op::add:
      case Op::sub:
      case Op::mul:
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor: return build.op(step.op, {low_word(in[0]), low_word(in[1])});
      case Op::select: return build.select(map(in[0]), low_word(in[1]), low_word(in[2]));
      case Op::broadcast:
        return build.convert(step.op, with_lanes(Type::i32, lanes), low_word(in[0]));
      case Op::extract:
        return build.append({step.op, {low_word(in[0]), map(in[1])}}, {Type::i32}).result();
      case Op::shl:
        if (const auto count = source.constant(in[1]); count && count->bits < 32) {
          return build.op(Op::shl, {low_word(in[0]), map(in[1])});
        }
        return {};
      default: return {};
    }
  }

  Value low_word(Value wide) {
    if (const auto constant = source.constant(wide)) {
      return build.constant(with_lanes(Type::i32, lanes_of(constant->type)), constant->bits);
    }
    return low_words_[wide] ? low_words_[wide] : build.op(Op::low_word, {map(wide)});
  }

  Table<ValueInfo, Value> low_words_;
};

}  // namespace

void narrow_offsets(Module& module) {
  for (Function& function : module.functions) passes::rewrite_function<NarrowOffsets>(function);
}

}  // namespace kiln::wasm
