#include "targets/webgpu/function_printer.hpp"

#include <algorithm>

#include "passes/analysis/loop_counters.hpp"
#include "targets/shader/function_printer.hpp"
#include "targets/webgpu/spelling.hpp"

namespace kiln::webgpu {

using namespace ir;
using c_like::name_of;

namespace {

class WgslFunctionPrinter final : public shader::FunctionPrinter {
 public:
  WgslFunctionPrinter(const Module& printed, FunctionId id, const shader::MemoryLayout& layout,
                      CodeWriter& writer)
      : FunctionPrinter(printed, id, writer),
        layout_(layout),
        counters_(passes::find_loop_counters(module, function)) {}

 private:
  using FunctionPrinter::spell;
  std::string_view spell(Type type) const override { return webgpu::spell(type); }

  void declare(Binding binding, std::string_view /*type*/, std::string_view name,
               std::string_view value) override {
    out.line("{} {} = {};", binding == Binding::fixed ? "let" : "var", name, value);
  }

  /// Chromium adds a 64-bit counter to each loop that does not have this form. The bound is never
  /// reached: the loop's own test is in its body.
  void open_loop(const Instruction& loop) override {
    const Value counter = counter_of(loop);
    if (!counter) return out.line("{} {{", can_end(loop) ? "loop" : "while (true)");
    const Value first = loop.operands[counter.index - loop.parameters().front().index];
    out.line("for (var {0} = {1}; {0} < 0xffffffffu; {0}++) {{", name_of(counter), text(first));
  }

  Value counter_of(const Instruction& loop) const override { return counters_[loop.id]; }

  /// WGSL refuses a `loop` that nothing leaves. A construct is older than all that it holds.
  bool can_end(const Instruction& loop) const {
    bool found = false;
    function.walk(loop.regions[0], [&](const Instruction& jump) {
      found |= jump.op == Op::ret || (is_jump(jump.op) && jump.target() < loop.id) ||
               (jump.op == Op::exit && jump.target() == loop.id);
    });
    return found;
  }

  /// A loop would get a guard against running for ever. For Direct3D, Tint and naga rewrite this.
  std::array<std::string_view, 2> wrapper() const override {
    return {"switch (0u) { default: {", "} }"};
  }

  std::string case_labels(const std::vector<std::uint32_t>& values) const override {
    std::string labels;
    for (const std::uint32_t value : values) {
      labels += format("{}{}u", labels.empty() ? "case " : ", ", value);
    }
    return labels.empty() ? "default:" : labels + ":";
  }

  bool cases_fall_through() const override { return false; }

  void print_operation(const Instruction& instruction) override {
    if (is_pointer(instruction)) return;
    if (is_access(instruction.op)) return print_access(instruction);
    if (instruction.op == Op::barrier) return print_barrier(instruction);
    if (instruction.op == Op::group_uniform) return print_group_uniform(instruction);
    define(instruction.result(),
           spell_operation(function, instruction, texts(instruction.operands)));
  }

  void print_barrier(const Instruction& barrier) {
    if (barrier.attributes.space != Space::shared) out.line("storageBarrier();");
    out.line("workgroupBarrier();");
  }

  void print_group_uniform(const Instruction& promise) {
    out.line("if (thread == 0u) {{ common_word = {}; }}", text(promise.operands[0]));
    define(promise.result(), "workgroupUniformLoad(&common_word)");
  }

  void print_access(const Instruction& access) {
    const VariableId variable = passes::accessed_variable(function, access);
    const std::uint32_t element_words = layout_.uses[variable].most_bytes / byte_size(Type::i32);
    if (element_words > 1) return print_vector_access(access, variable, element_words);
    const std::string word = accessed_word(variable, word_index(access));
    const std::vector<std::string> operands = texts(access.operands);
    if (!is_atomic(module, layout_, variable)) {
      if (access.op == Op::load) return define(access.result(), word);
      return out.line("{} = {};", word, operands[1]);
    }
    if (access.op == Op::store) return out.line("atomicStore(&{}, {});", word, operands[1]);
    if (access.op == Op::try_exchange) return print_exchange(access, word);
    define(access.result(),
           changes_memory(access)
               ? format("{}(&{}, {})", atomic_function(access.atomic_op()), word, operands[1])
               : format("atomicLoad(&{})", word));
  }

  /// For an array of vectors. Only a load may be narrower than an element.
  void print_vector_access(const Instruction& access, VariableId variable, std::uint32_t words) {
    const std::string index = text(word_index(access));
    const std::string element = format("{}[{} / {}u]", name_of(module, variable), index, words);
    if (access.op == Op::store) {
      const Values stored(access.operands.begin() + 1, access.operands.end());
      return out.line("{} = vec{}({});", element, words, join(texts(stored), ", "));
    }
    if (access.results.size() == words) {
      return define_members(access, "", element, [](std::size_t word) { return "xyzw"[word]; });
    }
    for (std::size_t word = 0; word < access.results.size(); ++word) {
      define(access.results[word], format("{}[{} % {}u + {}u]", element, index, words, word));
    }
  }

  void print_exchange(const Instruction& exchange, std::string_view word) {
    define_members(exchange, "",
                   format("atomicCompareExchangeWeak(&{}, {}, {})", word,
                          text(exchange.operands[1]), text(exchange.operands[2])),
                   [](std::size_t index) { return index == 0 ? "old_value" : "exchanged"; });
  }

  std::string accessed_word(VariableId id, Value index) const {
    const std::string word = index_text(id, index);
    switch (module.variables[id].space) {
      case Space::constant: return format("constants[{}u + {}]", layout_.places[id], word);
      case Space::arguments: return argument_word(id, index);
      default: return format("{}[{}]", name_of(module, id), word);
    }
  }

  const shader::MemoryLayout& layout_;
  Table<Instruction, Value> counters_;
};

}  // namespace

bool is_atomic(const Module& module, const shader::MemoryLayout& layout, VariableId variable) {
  const Space space = module.variables[variable].space;
  return layout.uses[variable].is_atomic && (space == Space::buffer || space == Space::shared);
}

void print_body(const Module& module, FunctionId function, const shader::MemoryLayout& layout,
                CodeWriter& out) {
  WgslFunctionPrinter(module, function, layout, out).print_body();
}

}  // namespace kiln::webgpu
