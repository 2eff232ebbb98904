#include "passes/lower/memory/indirect_arguments.hpp"

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class ReadArgumentsFromBuffer final : public Rewriter {
 public:
  ReadArgumentsFromBuffer(const Function& entry, Builder& builder, VariableId buffer,
                          std::uint32_t alignment, VariableId arguments)
      : Rewriter(entry, builder), buffer_(buffer) {
    const Value bits = build.load(Type::i64, build.address(arguments, Space::arguments),
                                  {.space = Space::arguments});
    const Value pointer = build.convert(Op::bitcast, Type::ptr, bits);
    const Instruction within{Op::within, {pointer}, buffer.index, {.alignment = alignment}};
    start_ = build.append(within, {Type::ptr}).result();
  }

 private:
  void rewrite(const Instruction& instruction) override {
    const bool in_space = instruction.attributes.space == Space::arguments;
    if (instruction.op == Op::address && instruction.variable() == buffer_) {
      bind(instruction.result(),
           in_space ? build.op(Op::to_space, {start_}, {.space = Space::buffer}) : start_);
      return;
    }
    Instruction changed = mapped(instruction);
    if (in_space) {
      changed.attributes.space = Space::buffer;
      changed.attributes.read_only = instruction.op == Op::load;
    }
    emit(instruction, std::move(changed));
  }

  VariableId buffer_;
  Value start_;
};

}  // namespace

void pass_arguments_in_buffer(Module& module) {
  const VariableId buffer = module.find_variable(Space::arguments);
  if (!buffer) return;
  const std::uint32_t alignment = module.variables[buffer].alignment;
  module.variables[buffer] = {"arguments", Space::buffer, 0, alignment};
  const VariableId arguments = module.variables.add({"pointer", Space::arguments, 8, 8});
  rewrite_function<ReadArgumentsFromBuffer>(module.functions[module.entry], buffer, alignment,
                                            arguments);
}

}  // namespace kiln::passes
