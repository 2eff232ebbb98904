#include "targets/webgl/gather.hpp"

#include <cstddef>

#include "passes/rewriter.hpp"
#include "targets/webgl/fragment_builder.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {

using namespace ir;

namespace {

bool stores_to_buffer(const Function& /*function*/, const Instruction& instruction) {
  return instruction.op == Op::store && instruction.attributes.space == Space::buffer;
}

class CallForStores final : public passes::Rewriter {
 public:
  CallForStores(const Function& function, Builder& builder, const shader::MemoryLayout& layout,
                FunctionId store)
      : Rewriter(function, builder), layout_(layout), store_(store) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (!stores_to_buffer(source, instruction)) return void(copy(instruction));
    const std::uint32_t buffer = layout_.places[passes::accessed_variable(source, instruction)];
    const Value index = source.definition(instruction.operands[0])->operands[1];
    build.call(store_, {build.i32(buffer), map(index), map(instruction.operands[1])}, {});
  }

  const shader::MemoryLayout& layout_;
  FunctionId store_;
};

class Gatherer {
 public:
  explicit Gatherer(Module& module)
      : own_word_(add_words(module, "own_word")),
        has_stored_(add_words(module, "has_stored")),
        stored_(add_words(module, "stored")) {}

  /// (buffer, index, value)
  void emit_store(const FragmentBuilder& code) const {
    const Word is_drawn =
        code.parameter(0).equals(code.draw_parameter(offsetof(GatherDraw, buffer)));
    code.if_then(is_drawn & code.parameter(1).equals(code.load(own_word_)), [&] {
      code.store(stored_, code.parameter(2));
      code.store(has_stored_, code.number(1));
    });
  }

  void emit_entry(const FragmentBuilder& code, FunctionId kernel, int rank,
                  const Target& target) const {
    const Word row = code.pixel(1) + code.draw_parameter(offsetof(GatherDraw, first_row));
    const Word own_word = row * target.row_words + code.pixel(0);
    code.store(own_word_, own_word);
    code.store(has_stored_, code.number(0));
    run_owner(code, kernel, rank, own_word - code.draw_parameter(offsetof(GatherDraw, first_word)));

    const auto output = [&](Value word) { code.build.append({Op::output, {word}}); };
    code.if_then(code.load(has_stored_).differs_from(0U), [&] {
      output(code.load(stored_).value);
      code.build.ret();
    });
    code.if_then(code.draw_parameter(offsetof(GatherDraw, has_earlier)).equals(0U),
                 [&] { code.build.append({Op::discard}); });
    output(code.build.op(Op::earlier_word, {own_word.value}));
  }

 private:
  /// Runs the thread whose words include the one at that distance into the footprint, if any does.
  static void run_owner(const FragmentBuilder& code, FunctionId kernel, int rank, Word distance) {
    const auto stride = [&](unsigned axis) {
      return code.draw_parameter(offsetof(GatherDraw, strides), axis);
    };
    Values index(static_cast<std::size_t>(rank));
    for (auto axis = static_cast<unsigned>(rank - 1); axis > 0; --axis) {
      const Word step = stride(axis);
      const Word place = distance / step;
      index[axis] = place.value;
      distance = distance - place * step;
    }
    // A division is slow, and most kernels need none here.
    const Word step = stride(0);
    const Instruction& branch =
        code.build.append({Op::if_else, {step.equals(1U).value}}, {Type::i32});
    code.build.in_region(branch, 0, [&] { code.build.exit(branch, {distance.value}); });
    code.build.in_region(branch, 1, [&] { code.build.exit(branch, {(distance / step).value}); });
    index[0] = branch.result();

    const auto is_within = [&](unsigned axis) {
      return code.word(index[axis]) < code.draw_parameter(offsetof(GatherDraw, extent), axis);
    };
    Word exists = is_within(0);
    for (unsigned axis = 1; axis < index.size(); ++axis) exists = exists & is_within(axis);
    code.if_then(exists, [&] { code.call_kernel(kernel, index); });
  }

  VariableId own_word_;
  VariableId has_stored_;
  VariableId stored_;
};

}  // namespace

void gather_stores(Module& module, const shader::MemoryLayout& layout, int rank,
                   const Target& target) {
  const Gatherer gatherer(module);
  const FunctionId store = add_function(
      module, "store", 3, {}, [&](const FragmentBuilder& code) { gatherer.emit_store(code); });
  passes::rewrite_functions_with<CallForStores>(module, stores_to_buffer, layout, store);
  take_index_as_parameters(module);
  module.entry = add_function(module, "main", 0, {}, [&](const FragmentBuilder& code) {
    gatherer.emit_entry(code, module.entry, rank, target);
  });
}

}  // namespace kiln::webgl
