#include "passes/lower/numbers/sign_operations.hpp"

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

bool is_sign_operation(Op op) { return op == Op::fneg || op == Op::fabs; }

/// Whether the operation treats all NaNs alike.
bool is_float_arithmetic(Op op) {
  const std::string_view signature = info(op).signature;
  return !is_sign_operation(op) && op != Op::copysign &&
         (signature.ends_with('f') || signature.ends_with('F') || signature.ends_with('S'));
}

/// Each sign operation is emitted in both forms, and each user takes the one that suits it. For
/// arithmetic that is the original, which a GPU folds into the operand for nothing.
class LowerSignOperations final : public Rewriter {
 public:
  LowerSignOperations(const Function& function, Builder& builder)
      : Rewriter(function, builder), arithmetic_(function.values) {}

 private:
  void rewrite(const Instruction& instruction) override {
    Instruction changed = mapped(instruction);
    if (is_sign_operation(instruction.op)) {
      const Value operand = for_arithmetic(instruction.operands[0]);
      arithmetic_[instruction.result()] = build.op(instruction.op, {operand});
      bind(instruction.result(), on_bits(instruction.op, changed.operands[0]));
      return;
    }
    if (is_float_arithmetic(instruction.op)) {
      for (std::size_t index = 0; index < changed.operands.size(); ++index) {
        changed.operands[index] = for_arithmetic(instruction.operands[index]);
      }
    }
    emit(instruction, std::move(changed));
  }

  Value for_arithmetic(Value value) { return arithmetic_[value] ? arithmetic_[value] : map(value); }

  Value on_bits(Op op, Value value) {
    const Type type = build.type(value);
    const Type integer = integer_like(type);
    const std::uint64_t sign = std::uint64_t{1} << (bit_width(type) - 1);
    const Value bits = build.convert(Op::bitcast, integer, value);
    const Value result = op == Op::fneg
                             ? build.op(Op::bit_xor, {bits, build.constant(integer, sign)})
                             : build.op(Op::bit_and, {bits, build.constant(integer, ~sign)});
    return build.convert(Op::bitcast, type, result);
  }

  Table<ValueInfo, Value> arithmetic_;
};

}  // namespace

bool lower_sign_operations(Module& module) {
  return rewrite_functions_with<LowerSignOperations>(module, is_one_of<Op::fneg, Op::fabs>);
}

}  // namespace kiln::passes
