#include "targets/webgl/fragment_builder.hpp"

#include "passes/rewriter.hpp"

namespace kiln::webgl {

using namespace ir;

namespace {

constexpr std::uint32_t word_bytes = 4;

class IndexFromParameters final : public passes::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::launch_index) return void(copy(instruction));
    bind(instruction.result(), build.function().parameters[instruction.axis()]);
  }
};

}  // namespace

Word FragmentBuilder::draw_parameter(std::size_t offset, unsigned index) const {
  const auto position = static_cast<std::uint32_t>(offset / word_bytes + index);
  return word(build.append({Op::draw_parameter, {}, position}, {Type::i32}).result());
}

Value FragmentBuilder::pointer(VariableId variable, Word index) const {
  return build.op(Op::word, {build.address(variable, Space::local), index.value});
}

Word FragmentBuilder::load(VariableId variable, Word index) const {
  return word(build.load(Type::i32, pointer(variable, index), {.space = Space::local}));
}

void FragmentBuilder::store(VariableId variable, Word index, Word value) const {
  build.store(pointer(variable, index), value.value, {.space = Space::local});
}

VariableId add_words(Module& module, std::string name, std::uint32_t count) {
  return module.variables.add(
      {std::move(name), Space::local, std::uint64_t{count} * word_bytes, word_bytes});
}

void take_index_as_parameters(Module& module) {
  Function& entry = module.functions[module.entry];
  Function result = passes::declaration_like(entry);
  for (int axis = 0; axis < 3; ++axis) result.add_parameter(Type::i32);
  Builder build(result);
  IndexFromParameters(entry, build).rewrite_body({});
  entry = std::move(result);
}

}  // namespace kiln::webgl
