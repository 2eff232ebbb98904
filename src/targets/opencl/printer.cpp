#include "targets/opencl/printer.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "passes/analysis/features.hpp"
#include "targets/c_like/function_printer.hpp"
#include "targets/opencl/function_printer.hpp"
#include "targets/opencl/inline_ptx.hpp"
#include "targets/opencl/spelling.hpp"
#include "targets/opencl/sub_groups.hpp"

namespace kiln::opencl {

using namespace ir;
using c_like::name_of;

namespace {

/// What a module's instructions ask of the text around them.
struct Survey {
  explicit Survey(const Module& module) {
    for (const Function& function : module.functions) {
      Table<ValueInfo, VariableId> roots(function.values);
      function.walk([&](const Instruction& instruction) { add(function, instruction, roots); });
    }
  }

  std::set<std::string> accessed_types;
  std::set<std::pair<bool, Type>> float_additions;  ///< Atomic ones: whether shared, and of what.
  std::set<VariableId> written;
  bool synchronizes = false;  ///< A thread may rely on seeing another's stores.

 private:
  void add(const Function& function, const Instruction& instruction,
           Table<ValueInfo, VariableId>& roots) {
    const Op op = instruction.op;
    if (op == Op::address) roots[instruction.result()] = instruction.variable();
    if (op == Op::offset) roots[instruction.result()] = roots[instruction.operands[0]];
    if (op == Op::load || op == Op::store) {
      accessed_types.insert(spell_accessed_type(function, instruction));
    }
    if (op == Op::atomic && instruction.atomic_op() == AtomicOp::fadd) {
      float_additions.emplace(instruction.attributes.space == Space::shared,
                              function.accessed_type(instruction));
    }
    if (is_access(op) && (op != Op::load || instruction.attributes.is_volatile)) {
      written.insert(roots[instruction.operands[0]]);
    }
    synchronizes |= op == Op::barrier || op == Op::warp_barrier || op == Op::fence ||
                    instruction.attributes.is_volatile ||
                    instruction.attributes.order != Order::relaxed;
  }
};

class ModulePrinter {
 public:
  ModulePrinter(const Module& module, std::string_view name,
                const std::optional<targets::GroupShape>& group, const KernelLayout& layout,
                const Target& target)
      : module_(module),
        name_(name),
        group_(group),
        layout_(layout),
        printed_{module_, layout, target, uses_sub_groups(module_, target)},
        survey_(module_) {
    if (target.repeats_loads) keep_loads_in_place();
  }

  std::string run() {
    print_prelude();
    for (const FunctionId id : module_.callees_first(module_.entry)) {
      out_.line("");
      id == module_.entry ? print_kernel_head() : print_function_head(id);
      out_.indented([&] {
        if (id == module_.entry) {
          for (const VariableId variable : layout_.variables) declare(variable);
        }
        print_body(printed_, id, out_);
      });
      out_.line("}}");
    }
    return out_.take();
  }

 private:
  void keep_loads_in_place() {
    if (!printed_.uses_sub_groups && !module_.functions[module_.entry].contains(Op::barrier))
      return;
    for (const VariableId id : survey_.written) {
      if (module_.variables[id].space != Space::local) printed_.loaded_as_volatile.insert(id);
    }
  }

  void print_prelude() {
    out_.line("#pragma OPENCL FP_CONTRACT OFF");
    const passes::FeatureUse use = passes::find_features(module_);
    if (use.doubles) out_.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
    if (use.atomics && printed_.target.has_wide_atomics) {
      out_.line("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable");
      out_.line("#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable");
    }
    if (printed_.uses_sub_groups) out_.line("#pragma OPENCL EXTENSION cl_khr_subgroups : enable");
    if (printed_.target.is_nvidia) print_ptx_functions(module_, printed_.target, out_);
    // Memory is untyped, which C's rules on aliasing would not allow.
    for (const std::string& type : survey_.accessed_types) {
      out_.line("typedef {0} __attribute__((may_alias)) any_{0};", type);
    }
    if (passes::orders_between_groups(module_)) print_device_fence();
    for (const auto& [is_shared, type] : survey_.float_additions)
      print_float_addition(is_shared, type);
  }

  void print_float_addition(bool is_shared, Type type) {
    const bool is_double = type == Type::f64;
    out_.line("static {1} add_{0}_{1}({0} {1}* to, {1} value) {{", is_shared ? "local" : "global",
              spell(type));
    out_.line("  {} old;", spell(type));
    out_.line(R"(  __asm__ volatile("atom.{0}.add.{1} %0, [%1], %2;")"
              R"( : "={2}"(old) : "l"((ulong)to), "{2}"(value) : "memory");)",
              is_shared ? "shared" : "global", is_double ? "f64" : "f32", is_double ? 'd' : 'f');
    out_.line("  return old;");
    out_.line("}}");
  }

  void print_device_fence() {
    if (printed_.target.is_nvidia) {
      return out_.line(R"(#define device_fence() __asm__ volatile("membar.gl;" ::: "memory"))");
    }
    out_.line("#ifdef __opencl_c_atomic_order_seq_cst");
    out_.line("#define fence_order memory_order_seq_cst");
    out_.line("#else");
    out_.line("#define fence_order memory_order_acq_rel");
    out_.line("#endif");
    out_.line("#define device_fence() atomic_work_item_fence({}, fence_order, memory_scope_device)",
              "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE");
  }

  void print_function_head(FunctionId id) {
    const Function& function = module_.functions[id];
    const std::string name = name_of(module_, id);
    const std::string result = c_like::declare_result_type(out_, name, function.result_types, spell,
                                                           /*needs_typedef=*/true);

    std::vector<std::string> parameters;
    for (const Value parameter : function.parameters) {
      parameters.push_back(format("{} {}", spell(function.type(parameter)), name_of(parameter)));
    }
    for (const VariableId variable : layout_.borrowed[id]) {
      parameters.push_back(
          format("{} uchar* {}", printed_.space(variable), name_of(module_, variable)));
    }
    out_.line("static {}{} {}({}) {{", function.noinline ? "__attribute__((noinline)) " : "",
              result, name, parameters.empty() ? "void" : join(parameters, ", "));
  }

  void print_kernel_head() {
    std::vector<std::string> parameters{"global const uchar* restrict arguments"};
    if (layout_.passes_arguments_by_value) {
      const bool is_wide = module_.variables[module_.find_variable(Space::arguments)].alignment > 8;
      out_.line("typedef struct {{ {} words[{}]; }} Arguments;", is_wide ? "ulong2" : "ulong",
                layout_.argument_bytes / (is_wide ? 16 : 8));
      parameters = {"Arguments arguments"};
    }
    for (const auto& buffer : layout_.buffers) parameters.push_back(parameter_for(buffer.variable));
    if (!layout_.constants.empty())
      parameters.emplace_back("global const uchar* restrict constants");
    if (group_) {
      const auto [x, y, z] = *group_;
      out_.line("__attribute__((reqd_work_group_size({}, {}, {})))", x, y, z);
    }
    if (printed_.uses_sub_groups) {
      out_.line("__attribute__((intel_reqd_sub_group_size({})))", printed_.target.sub_group_size);
    }
    out_.line("kernel void {}(\n    {}) {{", entry_symbol(name_), join(parameters, ",\n    "));
  }

  /// With `restrict`, a compiler may keep a value in a register across a barrier or a fence.
  std::string parameter_for(VariableId buffer) const {
    const bool is_written = survey_.written.contains(buffer);
    return format("global {}uchar* {}{}", is_written ? "" : "const ",
                  is_written && survey_.synchronizes ? "" : "restrict ", name_of(module_, buffer));
  }

  void declare(VariableId id) {
    const Variable& variable = module_.variables[id];
    const std::string name = name_of(module_, id);
    const std::string_view space = printed_.space(id);
    if (variable.space == Space::arguments) {
      out_.line("{0} const uchar* {1} = ({0} const uchar*){2}arguments;", space, name,
                layout_.passes_arguments_by_value ? "&" : "");
    } else if (variable.space == Space::constant) {
      out_.line("global const uchar* {} = constants + {};", name, layout_.constant_offsets.at(id));
    } else if (variable.space != Space::buffer) {
      out_.line("{} uchar {}[{}] __attribute__((aligned({})));", space, name,
                std::max<std::uint64_t>(variable.size, 1), KernelLayout::alignment_of(variable));
    }
  }

  const Module& module_;
  std::string_view name_;
  std::optional<targets::GroupShape> group_;
  const KernelLayout& layout_;
  PrintedModule printed_;
  Survey survey_;
  CodeWriter out_;
};

}  // namespace

std::string entry_symbol(std::string_view kernel_name) { return "kiln_" + identifier(kernel_name); }

std::string print_opencl_c(const Module& module, std::string_view name,
                           const std::optional<targets::GroupShape>& group,
                           const KernelLayout& layout, const Target& target) {
  return ModulePrinter(module, name, group, layout, target).run();
}

}  // namespace kiln::opencl
