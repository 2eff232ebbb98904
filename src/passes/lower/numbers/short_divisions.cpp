#include "passes/lower/numbers/short_divisions.hpp"

#include "passes/analysis/speculation.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

bool is_long_division(const Function& function, const Instruction& instruction) {
  return is_integer_division(instruction.op) && function.type(instruction.result()) == Type::i64 &&
         !function.constant(instruction.operands[1]);
}

class Shortener final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (!is_long_division(source, instruction)) return void(copy(instruction));
    const Values in = map(instruction.operands);
    const Value high_words = build.op(Op::lshr, {build.op(Op::bit_or, in), build.i32(32)});
    const Value both_fit = build.op(Op::eq, {build.op(Op::low_word, {high_words}), build.i32(0)});
    const Instruction& branch = build.append({Op::if_else, {both_fit}}, {Type::i64});
    build.in_region(branch, 0, [&] {
      const bool is_quotient = instruction.op == Op::sdiv || instruction.op == Op::udiv;
      const Values words{build.op(Op::low_word, {in[0]}), build.op(Op::low_word, {in[1]})};
      build.exit(branch,
                 {build.op(Op::zext, {build.op(is_quotient ? Op::udiv : Op::urem, words)})});
    });
    build.in_region(branch, 1, [&] { build.exit(branch, {build.op(instruction.op, in)}); });
    bind(instruction.result(), branch.result());
  }
};

}  // namespace

bool try_short_divisions(Module& module) {
  return rewrite_functions_with<Shortener>(module, is_long_division);
}

}  // namespace kiln::passes
