#include "passes/lower/numbers/wide_multiplies.hpp"

#include <utility>

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

bool is_wide_product(const Function& function, const Instruction& instruction) {
  return (instruction.op == Op::mul || instruction.op == Op::shl) &&
         function.type(instruction.result()) == Type::i64;
}

class FormWideMultiplies final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (is_wide_product(source, instruction) && (widen(instruction, Op::sext, Op::smul_wide) ||
                                                 widen(instruction, Op::zext, Op::umul_wide))) {
      return;
    }
    copy(instruction);
  }

  bool widen(const Instruction& product, Op extension, Op multiply) {
    const Value left = before(extension, product.operands[0]);
    const Value right = product.op == Op::shl ? factor_of_shift(extension, product.operands[1])
                                              : before(extension, product.operands[1]);
    if (!left || !right) return false;
    bind(product.result(), build.op(multiply, {left, right}));
    return true;
  }

  /// The i32 that `extension` turns into `wide`, if there is one.
  Value before(Op extension, Value wide) {
    if (const auto constant = source.constant(wide)) return narrowed(extension, constant->bits);
    const Instruction* extended = source.definition(wide, extension);
    return extended ? map(extended->operands[0]) : Value{};
  }

  Value factor_of_shift(Op extension, Value count) {
    const auto constant = source.constant(count);
    if (!constant || constant->bits >= 32) return {};
    return narrowed(extension, std::uint64_t{1} << constant->bits);
  }

  Value narrowed(Op extension, std::uint64_t bits) {
    const bool fits = extension == Op::sext
                          ? std::in_range<std::int32_t>(static_cast<std::int64_t>(bits))
                          : std::in_range<std::uint32_t>(bits);
    return fits ? build.constant(Type::i32, bits) : Value{};
  }
};

}  // namespace

bool form_wide_multiplies(Module& module) {
  return rewrite_functions_with<FormWideMultiplies>(module, is_wide_product);
}

}  // namespace kiln::passes
