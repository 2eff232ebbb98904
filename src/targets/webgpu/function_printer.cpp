#include "targets/webgpu/function_printer.hpp"

#include <algorithm>

#include "passes/analysis/loop_counters.hpp"
#include "targets/shader/function_printer.hpp"
#include "targets/webgpu/spelling.hpp"

namespace kiln::webgpu {

using namespace ir;
using shader::name_of;

namespace {

class WgslFunctionPrinter final : public shader::FunctionPrinter {
 public:
  WgslFunctionPrinter(const Module& printed, FunctionId id, const shader::MemoryLayout& layout,
                      CodeWriter& writer)
      : FunctionPrinter(printed, id, writer),
        layout_(layout),
        counters_(passes::find_loop_counters(module, function)) {}

 private:
  using FunctionPrinter::define;

  std::string_view spell(Type type) const override { return webgpu::spell(type); }

  void define(std::string_view name, std::string_view /*type*/, std::string_view value) override {
    out.line("let {} = {};", name, value);
  }

  void define_variable(std::string_view name, Type /*type*/, std::string_view value) override {
    out.line("var {} = {};", name, value);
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
    const std::string word = accessed_word(variable, word_index(access));
    const std::vector<std::string> operands = texts(access.operands);
    if (!is_atomic(module, layout_, variable)) {
      if (access.op == Op::load) return define(access.result(), word);
      return out.line("{} = {};", word, operands[1]);
    }
    if (access.op == Op::store) return out.line("atomicStore(&{}, {});", word, operands[1]);
    if (access.op == Op::compare_exchange) return print_compare_exchange(access, word);
    define(access.result(),
           changes_memory(access)
               ? format("{}(&{}, {})", atomic_function(access.atomic_op()), word, operands[1])
               : format("atomicLoad(&{})", word));
  }

  /// WGSL's own may fail for no reason.
  void print_compare_exchange(const Instruction& exchange, std::string_view word) {
    const std::string old = name_of(exchange.result());
    const std::string expected = text(exchange.operands[1]);
    out.line("var {} = 0u;", old);
    out.line("loop {{");
    out.indented([&] {
      out.line("let attempt = atomicCompareExchangeWeak(&{}, {}, {});", word, expected,
               text(exchange.operands[2]));
      out.line("{} = attempt.old_value;", old);
      out.line("if (attempt.exchanged || {} != {}) {{ break; }}", old, expected);
    });
    out.line("}}");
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
