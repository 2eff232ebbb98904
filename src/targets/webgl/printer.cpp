#include "targets/webgl/printer.hpp"

#include <algorithm>

#include "targets/webgl/kernel_parts.hpp"
#include "targets/shader/function_printer.hpp"
#include "targets/webgl/function_printer.hpp"

namespace kiln::webgl {

using namespace ir;
using shader::name_of;

namespace {

class ModulePrinter {
 public:
  explicit ModulePrinter(const PrintedKernel& printed)
      : printed_(printed),
        module_(printed.module),
        plan_(printed.plan),
        gathers_(printed.form == Form::gather) {}

  std::string run() {
    out_.append(glsl::prelude(printed_.target.row_words));
    if (std::ranges::any_of(module_.functions, counts_bits)) out_.append(glsl::bit_counts);
    out_.line("");
    out_.line("// {}", identifier(printed_.kernel.name));
    out_.line("const int rank = {};", printed_.kernel.rank);
    print_variables();
    gathers_ ? out_.append(glsl::gather_head) : print_scatter_head();
    for (const FunctionId id : module_.callees_first(module_.entry)) {
      out_.line("");
      print_head(id);
      out_.indented([&] { print_body(printed_, id, out_); });
      out_.line("}}");
    }
    if (!gathers_) {
      out_.append(plan_.scatter.reads_own_stores ? glsl::run_until_answered : glsl::run_once);
    }
    out_.append(gathers_ ? glsl::gather_main : glsl::scatter_main);
    return out_.take();
  }

 private:
  static bool counts_bits(const Function& function) {
    return function.contains(Op::count_ones) || function.contains(Op::leading_zeros) ||
           function.contains(Op::trailing_zeros);
  }

  void print_variables() {
    const auto print_sampler = [&](std::uint32_t unit) {
      out_.line("uniform usampler2D {};", sampler_name(unit));
    };
    plan_.has_uniform_arguments
        ? out_.line("uniform uvec4 arguments[{}];", plan_.launch.argument_bytes / 16)
        : print_sampler(arguments_unit);
    if (!plan_.launch.constants.empty()) print_sampler(constants_unit);
    for (std::uint32_t buffer = 0; buffer < plan_.is_loaded.size(); ++buffer) {
      if (plan_.is_loaded[buffer]) print_sampler(first_buffer_unit + buffer);
    }
    for (const VariableId id : module_.variables.handles()) {
      const Variable& variable = module_.variables[id];
      if (variable.space != Space::local || !printed_.layout.uses[id].is_accessed) continue;
      out_.line("uint {}[{}];", name_of(module_, id),
                std::max<std::uint64_t>(variable.size / byte_size(Type::i32), 1));
    }
  }

  void print_scatter_head() {
    const Scatter& scatter = plan_.scatter;
    const bool has_one_pass = !scatter.is_open_ended && scatter.passes == 1;
    out_.line("const uint slot_count = {}u, buffer_count = {}u, log_width = {}u;", scatter.slots,
              std::max<std::size_t>(plan_.launch.buffers.size(), 1), log_width);
    out_.append(has_one_pass ? glsl::one_pass : glsl::many_passes);
    out_.append(glsl::scatter_head);
    if (scatter.reads_own_stores) {
      out_.append(scatter.reads_log() ? glsl::events_of_all_passes : glsl::events_of_one_pass);
      out_.line("const bool cuts_loops = {};", printed_.plan.cuts_loops && scatter.is_open_ended);
      out_.append(glsl::own_stores);
    }
    out_.line("");
    out_.line("void give_results() {{");  // An output's index must be a constant.
    for (std::uint32_t slot = 0; slot < scatter.slots; ++slot) {
      out_.line("  results[{0}] = slots[{0}];", slot);
    }
    out_.line("}}");
  }

  void print_head(FunctionId id) {
    if (id == module_.entry) return out_.line("void kernel() {{");
    const Function& function = module_.functions[id];
    const std::string name = name_of(module_, id);
    const Types& results = function.result_types;
    std::string result(results.empty() ? "void" : spell(results[0]));
    if (results.size() > 1) {
      result = name + "_results";
      std::string members;
      for (std::size_t index = 0; index < results.size(); ++index) {
        members += format(" {} r{};", spell(results[index]), index);
      }
      out_.line("struct {} {{{} }};", result, members);
    }
    out_.line("{} {}({}) {{", result, name, join(function.parameters, ", ", [&](Value parameter) {
                return format("{} {}", spell(function.type(parameter)), name_of(parameter));
              }));
  }

  const PrintedKernel& printed_;
  const Module& module_;
  const Plan& plan_;
  bool gathers_;
  CodeWriter out_;
};

}  // namespace

std::string print_glsl(const PrintedKernel& printed) { return ModulePrinter(printed).run(); }

}  // namespace kiln::webgl
