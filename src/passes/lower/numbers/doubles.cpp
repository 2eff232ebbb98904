#include "passes/lower/numbers/doubles.hpp"

#include <algorithm>

#include "passes/optimize/simplify.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class UnfuseDoubles final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::mad || source.type(instruction.result()) != Type::f64) {
      return void(copy(instruction));
    }
    const Values in = map(instruction.operands);
    bind(instruction.result(), build.op(Op::fadd, {build.op(Op::fmul, {in[0], in[1]}), in[2]}));
  }
};

}  // namespace

void unfuse_doubles(Module& module) {
  for (Function& function : module.functions) rewrite_function<UnfuseDoubles>(function);
}

void hold_doubles_as_bits(Module& module) {
  for (Function& function : module.functions) {
    std::ranges::replace(function.result_types, Type::f64, Type::i64);
    for (ValueInfo& value : function.values) {
      if (value.type == Type::f64) value.type = Type::i64;
    }
  }
  simplify(module);  // Removes the bitcasts, which now go from i64 to i64.
}

}  // namespace kiln::passes
