#include "passes/lower/numbers/doubles.hpp"

#include <algorithm>

#include "passes/optimize/simplify.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

bool is_fused_double(const Function& function, const Instruction& instruction) {
  return instruction.op == Op::mad && function.type(instruction.result()) == Type::f64;
}

class UnfuseDoubles final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (!is_fused_double(source, instruction)) {
      return void(copy(instruction));
    }
    const Values in = map(instruction.operands);
    bind(instruction.result(), build.op(Op::fadd, {build.op(Op::fmul, {in[0], in[1]}), in[2]}));
  }
};

}  // namespace

bool unfuse_doubles(Module& module) {
  return rewrite_functions_with<UnfuseDoubles>(module, is_fused_double);
}

bool hold_doubles_as_bits(Module& module) {
  bool changed = false;
  for (Function& function : module.functions) {
    std::ranges::replace(function.result_types, Type::f64, Type::i64);
    for (ValueInfo& value : function.values) {
      if (value.type != Type::f64) continue;
      value.type = Type::i64;
      changed = true;
    }
  }
  if (changed) simplify(module);  // Removes the bitcasts, which now go from i64 to i64.
  return changed;
}

}  // namespace kiln::passes
