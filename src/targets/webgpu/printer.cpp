#include "targets/webgpu/printer.hpp"

#include <algorithm>

#include "targets/shader/function_printer.hpp"
#include "targets/webgpu/bindings.hpp"
#include "targets/webgpu/function_printer.hpp"
#include "targets/webgpu/spelling.hpp"

namespace kiln::webgpu {

using namespace ir;
using c_like::name_of;

namespace {

class ModulePrinter {
 public:
  ModulePrinter(const Module& module, const shader::MemoryLayout& layout,
                std::uint32_t group_threads, const Target& target)
      : module_(module),
        group_threads_(group_threads),
        entry_(module_.functions[module_.entry]),
        layout_(layout),
        target_(target) {}

  std::string run() {
    print_directives();
    print_variables();
    if (computes_halves_) print_half_functions();
    for (const FunctionId id : module_.callees_first(module_.entry)) {
      out_.line("");
      id == module_.entry ? print_entry_head() : print_head(id);
      out_.indented([&] { print_body(module_, id, layout_, out_); });
      out_.line("}}");
    }
    return out_.take();
  }

 private:
  void print_directives() {
    out_.line("// {}", identifier(layout_.plan.kernel_name));
    if (computes_halves_) out_.line("enable f16;");
    const bool uses_subgroups = entry_.contains(Op::lane) || entry_.contains(Op::read_lane) ||
                                entry_.contains(Op::ballot_word);
    if (!uses_subgroups || !target_.enables_subgroups) return;
    out_.line("enable subgroups;");
    out_.line("diagnostic(off, subgroup_uniformity);");  // kiln has proved more than WGSL can.
  }

  /// Not by `bitcast`, which wgpu takes for one to f32.
  void print_half_functions() {
    out_.line(
        "fn to_halves(word: u32) -> vec2<f16> {{ return vec2<f16>(unpack2x16float(word)); }}");
    out_.line(
        "fn from_halves(pair: vec2<f16>) -> u32 {{ return pack2x16float(vec2<f32>(pair)); }}");
  }

  void print_variables() {
    const shader::LaunchPlan& plan = layout_.plan;
    print_binding(arguments_binding, has_uniform_arguments(plan, target_) ? "uniform" : "storage",
                  "arguments", format("vec4<u32>, {}", plan.argument_bytes / 16));
    if (!plan.constants.empty()) print_binding(constants_binding, "storage", "constants", "u32");
    for (const VariableId id : module_.variables.handles()) {
      if (layout_.uses[id].is_accessed) print_variable(id);
    }
    if (entry_.contains(Op::group_uniform)) out_.line("var<workgroup> common_word: u32;");
  }

  void print_variable(VariableId id) {
    const Variable& variable = module_.variables[id];
    const std::string name = name_of(module_, id);
    const std::uint32_t words = layout_.uses[id].most_bytes / byte_size(Type::i32);
    const std::string word = is_atomic(module_, layout_, id) ? "atomic<u32>"
                             : words > 1                     ? format("vec{}<u32>", words)
                                                             : "u32";
    const std::uint32_t index = layout_.places[id];
    if (variable.space == Space::buffer && index == shader::MemoryLayout::scratch_place) {
      print_binding(scratch_binding, "storage, read_write", name, word);
    } else if (variable.space == Space::buffer) {
      print_binding(first_buffer_binding + index,
                    layout_.plan.buffers[index].is_written ? "storage, read_write" : "storage",
                    name, word);
    } else if (variable.space == Space::shared || variable.space == Space::local) {
      out_.line("var<{}> {}: array<{}, {}>;",
                variable.space == Space::shared ? "workgroup" : "private", name, word,
                std::max<std::uint64_t>(variable.size / byte_size(Type::i32), 1));
    }
  }

  void print_binding(std::uint32_t binding, std::string_view space, std::string_view name,
                     std::string_view elements) {
    out_.line("@group(0) @binding({}) var<{}> {}: array<{}>;", binding, space, name, elements);
  }

  void print_entry_head() {
    std::vector<std::string> inputs{"@builtin(local_invocation_index) thread: u32",
                                    "@builtin(workgroup_id) group: vec3<u32>",
                                    "@builtin(num_workgroups) groups: vec3<u32>"};
    if (entry_.contains(Op::lane))
      inputs.emplace_back("@builtin(subgroup_invocation_id) lane: u32");
    out_.line("@compute @workgroup_size({})", group_threads_);
    out_.line("fn main({}) {{", join(inputs, ",\n        "));
  }

  void print_head(FunctionId id) {
    const Function& function = module_.functions[id];
    const std::string name = name_of(module_, id);
    std::vector<std::string> parameters;
    parameters.reserve(function.parameters.size());
    for (const Value parameter : function.parameters) {
      parameters.push_back(format("{}: {}", name_of(parameter), spell(function.type(parameter))));
    }
    std::string result;
    if (function.result_types.size() == 1)
      result = format(" -> {}", spell(function.result_types[0]));
    if (function.result_types.size() > 1) {
      print_results_struct(name, function.result_types);
      result = format(" -> {}_results", name);
    }
    out_.line("fn {}({}){} {{", name, join(parameters, ", "), result);
  }

  void print_results_struct(std::string_view function, const Types& types) {
    std::vector<std::string> members;
    members.reserve(types.size());
    for (const Type type : types) members.push_back(format("r{}: {}", members.size(), spell(type)));
    out_.line("struct {}_results {{ {} }}", function, join(members, ", "));
  }

  const Module& module_;
  std::uint32_t group_threads_;
  const Function& entry_;
  const shader::MemoryLayout& layout_;
  const Target& target_;
  bool computes_halves_ = std::ranges::any_of(module_.functions, [](const Function& function) {
    return function.contains([](const Instruction& each) {
      return each.op >= Op::add_halves && each.op <= Op::mul_halves;
    });
  });
  CodeWriter out_;
};

}  // namespace

std::string print_wgsl(const Module& module, const shader::MemoryLayout& layout,
                       std::uint32_t group_threads, const Target& target) {
  return ModulePrinter(module, layout, group_threads, target).run();
}

}  // namespace kiln::webgpu
