#include "targets/wasm/name_constants.hpp"

#include "passes/rewriter.hpp"

namespace kiln::wasm {
namespace {

using namespace ir;

class NameConstants final : public passes::Rewriter {
 public:
  NameConstants(const Function& function, Builder& builder)
      : Rewriter(function, builder), names_(function.values) {
    function.walk([&](const Instruction& loop) {
      if (loop.op != Op::loop) return;
      function.walk(loop.regions[0], [&](const Instruction& instruction) {
        for (const Value operand : instruction.operands) give_name(operand);
      });
    });
  }

 private:
  /// Zeros and masks take only one instruction.
  void give_name(Value value) {
    const auto constant = source.constant(value);
    if (!constant || !is_vector(constant->type) || names_[value]) return;
    const Type element = element_of(constant->type);
    if (constant->bits == 0 || element == Type::boolean) return;
    names_[value] =
        build.convert(Op::broadcast, constant->type, build.constant(element, constant->bits));
  }

  void rewrite(const Instruction& instruction) override {
    Instruction changed = mapped(instruction);
    for (std::size_t index = 0; index < changed.operands.size(); ++index) {
      if (const Value name = names_[instruction.operands[index]]) changed.operands[index] = name;
    }
    emit(instruction, std::move(changed));
  }

  Table<ValueInfo, Value> names_;
};

}  // namespace

void name_constants(Module& module) {
  for (Function& function : module.functions) passes::rewrite_function<NameConstants>(function);
}

}  // namespace kiln::wasm
