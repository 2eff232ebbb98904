#include "targets/webgl/printer.hpp"

#include <algorithm>

#include "passes/analysis/jump_forms.hpp"
#include "passes/analysis/sizes.hpp"
#include "support/code_writer.hpp"
#include "support/format.hpp"
#include "targets/c_like/function_printer.hpp"
#include "targets/webgl/function_printer.hpp"
#include "targets/webgl/prelude.hpp"

namespace kiln::webgl {

using namespace ir;
using c_like::name_of;

namespace {

/// NVIDIA's compiler goes through the whole shader for each loop that it might unroll, so hundreds
/// take it minutes. Other compilers ignore the pragma that forbids it.
bool has_too_many_loops_to_unroll(const Module& module) {
  const auto is_loop = [](const Function&, const Instruction& instruction) {
    return passes::is_breakable(instruction);
  };
  return passes::inlined_size(module, is_loop) > 64;
}

/// What a module's instructions ask of the text around them.
struct Survey {
  explicit Survey(const Module& module) : holds_vectors(module.variables) {
    for (const FunctionId id : module.callees_first(module.entry)) {
      const Function& function = module.functions[id];
      function.walk([&](const Instruction& instruction) { add(function, instruction); });
    }
  }

  bool counts_bits = false;
  std::uint32_t draw_words = 0;
  std::string_view earlier_sampler;  ///< Its type, if there is one.
  std::uint32_t outputs = 0;
  bool outputs_vectors = false;
  Table<Variable, bool> holds_vectors;

 private:
  void add(const Function& function, const Instruction& instruction) {
    switch (instruction.op) {
      case Op::count_ones:
      case Op::leading_zeros:
      case Op::trailing_zeros: counts_bits = true; break;
      case Op::draw_parameter: draw_words = std::max(draw_words, instruction.immediate + 1); break;
      case Op::earlier_word: earlier_sampler = "usampler2D"; break;
      case Op::logged_event: earlier_sampler = "usampler2DArray"; break;
      case Op::output:
        outputs = std::max(outputs, instruction.immediate + 1);
        outputs_vectors = instruction.operands.size() > 1;
        break;
      case Op::store:
        holds_vectors[passes::accessed_variable(function, instruction)] =
            instruction.operands.size() > 2;
        break;
      default: break;
    }
  }
};

class ModulePrinter {
 public:
  ModulePrinter(const Module& module, const shader::MemoryLayout& layout, const Plan& plan)
      : module_(module), layout_(layout), plan_(plan), survey_(module) {}

  std::string run(const Target& target) {
    out_.append(glsl::prelude(target.row_words));
    if (has_too_many_loops_to_unroll(module_)) out_.line("#pragma optionNV(unroll none)");
    if (survey_.counts_bits) out_.append(glsl::bit_counts);
    out_.line("");
    out_.line("// {}", identifier(plan_.launch.kernel_name));
    print_interface();
    print_locals();
    for (const FunctionId id : module_.callees_first(module_.entry)) {
      out_.line("");
      print_head(id);
      out_.indented([&] { print_body(module_, id, layout_, plan_, out_); });
      out_.line("}}");
    }
    return out_.take();
  }

 private:
  void print_interface() {
    const auto print_sampler = [&](std::uint32_t unit, std::string_view type = "usampler2D") {
      out_.line("uniform {} {};", type, sampler_name(unit));
    };
    out_.line("uniform uvec4 {}[{}];", draw_uniform, (survey_.draw_words + 3) / 4);
    plan_.has_uniform_arguments
        ? out_.line("uniform uvec4 arguments[{}];", plan_.launch.argument_bytes / 16)
        : print_sampler(arguments_unit);
    if (!survey_.earlier_sampler.empty()) print_sampler(earlier_unit, survey_.earlier_sampler);
    if (!plan_.launch.constants.empty()) print_sampler(constants_unit);
    for (std::uint32_t buffer = 0; buffer < plan_.is_loaded.size(); ++buffer) {
      if (plan_.is_loaded[buffer]) print_sampler(first_buffer_unit + buffer);
    }
    out_.line("layout(location = 0) out {} results[{}];",
              survey_.outputs_vectors ? "uvec4" : "uint", survey_.outputs);
  }

  void print_locals() {
    for (const VariableId id : module_.variables.handles()) {
      const Variable& variable = module_.variables[id];
      if (variable.space != Space::local || !layout_.uses[id].is_accessed) continue;
      const bool holds_vectors = survey_.holds_vectors[id];
      out_.line("{} {}[{}];", holds_vectors ? "uvec4" : "uint", name_of(module_, id),
                std::max<std::uint64_t>(variable.size / (holds_vectors ? 16 : 4), 1));
    }
  }

  void print_head(FunctionId id) {
    if (id == module_.entry) return out_.line("void main() {{");
    const Function& function = module_.functions[id];
    const std::string name = name_of(module_, id);
    const std::string result = c_like::declare_result_type(out_, name, function.result_types, spell,
                                                           /*needs_typedef=*/false);
    out_.line("{} {}({}) {{", result, name, join(function.parameters, ", ", [&](Value parameter) {
                return format("{} {}", spell(function.type(parameter)), name_of(parameter));
              }));
  }

  const Module& module_;
  const shader::MemoryLayout& layout_;
  const Plan& plan_;
  Survey survey_;
  CodeWriter out_;
};

}  // namespace

std::string print_glsl(const Module& module, const shader::MemoryLayout& layout, const Plan& plan,
                       const Target& target) {
  return ModulePrinter(module, layout, plan).run(target);
}

}  // namespace kiln::webgl
