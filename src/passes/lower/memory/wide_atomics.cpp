#include "passes/lower/memory/wide_atomics.hpp"

#include "passes/analysis/atomic_forms.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t half_bytes = 4;

class SplitAtomics final : public Rewriter {
 public:
  SplitAtomics(const Function& function, Builder& builder)
      : Rewriter(function, builder), forms_(find_atomic_forms(function)) {}

 private:
  void rewrite(const Instruction& atomic) override {
    if (forms_[atomic.id] != AtomicForm::divisible) return void(copy(atomic));
    const Value operand = map(atomic.operands[1]);
    const Value low = build.op(Op::low_word, {operand});
    const Value high = build.op(Op::low_word, {build.op(Op::lshr, {operand, build.i32(32)})});
    const Value old_low = apply_to_half(atomic, 0, low);
    if (atomic.atomic_op() != AtomicOp::add) return void(apply_to_half(atomic, half_bytes, high));

    // Whichever thread wraps the low half carries, so each carry is made once.
    const Value wraps = build.op(Op::ult, {build.op(Op::add, {old_low, low}), low});
    const Value rest = build.op(Op::add, {high, build.select(wraps, build.i32(1), build.i32(0))});
    build.if_then(build.op(Op::ne, {rest, build.i32(0)}),
                  [&] { apply_to_half(atomic, half_bytes, rest); });
  }

  Value apply_to_half(const Instruction& atomic, std::uint32_t offset, Value operand) {
    Instruction half = mapped(atomic);
    half.operands = {build.offset(half.operands[0], offset), operand};
    half.attributes.alignment = half_bytes;
    return build.append(std::move(half), {Type::i32}).result();
  }

  Table<Instruction, AtomicForm> forms_;
};

}  // namespace

void split_wide_atomics(Module& module) {
  for (Function& function : module.functions) {
    if (function.contains(Op::atomic)) rewrite_function<SplitAtomics>(function);
  }
}

}  // namespace kiln::passes
