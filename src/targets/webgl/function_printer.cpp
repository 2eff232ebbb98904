#include "targets/webgl/function_printer.hpp"

#include "support/internal_error.hpp"
#include "targets/shader/function_printer.hpp"
#include "targets/shader/spelling.hpp"

namespace kiln::webgl {

using namespace ir;

namespace {

std::string_view pattern_of(Op op, Type result) {
  const auto unless_logical = [&](std::string_view logical) {
    return result == Type::boolean ? logical : shader::common_pattern(op);
  };
  switch (op) {
    case Op::bit_and: return unless_logical("{0} && {1}");
    case Op::bit_or: return unless_logical("{0} || {1}");
    case Op::bit_xor: return unless_logical("{0} != {1}");
    case Op::count_ones: return "count_ones({0})";
    case Op::leading_zeros: return "leading_zeros({0})";
    case Op::trailing_zeros: return "count_ones(~{0} & ({0} - 1u))";
    case Op::rint: return "roundEven({0})";
    case Op::rsqrt_approx: return "inversesqrt({0})";
    case Op::select:
      return result == Type::boolean ? "{0} && {1} || !{0} && {2}" : "{0} ? {1} : {2}";
    case Op::bitcast: return result == Type::f32 ? "uintBitsToFloat({0})" : "floatBitsToUint({0})";
    case Op::launch_index: return "thread.{0}";
    default: return shader::common_pattern(op);
  }
}

class GlslFunctionPrinter final : public shader::FunctionPrinter {
 public:
  GlslFunctionPrinter(const PrintedKernel& printed, FunctionId id, CodeWriter& writer)
      : FunctionPrinter(printed.module, id, writer), printed_(printed), id_(id) {}

 private:
  using FunctionPrinter::define;

  std::string_view spell(Type type) const override { return webgl::spell(type); }

  void define(std::string_view name, std::string_view type, std::string_view value) override {
    out.line("{} {} = {};", type, name, value);
  }

  void define_variable(std::string_view name, Type type, std::string_view value) override {
    define(name, spell(type), value);
  }

  /// A thread that has reached its limit no longer sees its own stores. What it computes then goes
  /// nowhere, and only a loop could keep it from ending.
  void open_loop(const Instruction& /*loop*/) override {
    const Scatter& scatter = printed_.plan.scatter;
    const bool may_stop = printed_.form == Form::scatter &&
                          (scatter.is_open_ended || scatter.passes > 1 || scatter.reads_own_stores);
    out.line("{} {{", may_stop ? "while (events < limit)" : "for (;;)");
  }

  /// Direct3D's compiler drops the body of a switch that has only a default.
  std::array<std::string_view, 2> wrapper() const override { return {"do {", "} while (false);"}; }

  std::string case_labels(const std::vector<std::uint32_t>& values) const override {
    if (values.empty()) return "default:";
    return join(values, " ", [](std::uint32_t value) { return format("case {}u:", value); });
  }

  bool cases_fall_through() const override { return true; }

  void print_operation(const Instruction& instruction) override {
    if (instruction.op == Op::load) return define(instruction.result(), loaded(instruction));
    if (is_access(instruction.op)) return print_write(instruction);
    const Type result = function.type(instruction.result());
    define(instruction.result(),
           shader::fill_pattern(pattern_of(instruction.op, result), instruction,
                                texts(instruction.operands), spell(result), "uint", "int"));
  }

  std::string loaded(const Instruction& load) const {
    const VariableId variable = passes::accessed_variable(function, load);
    const std::string index = index_text(variable, word_index(load));
    const std::uint32_t place = printed_.layout.places[variable];
    const auto fetch = [](std::uint32_t unit, std::string_view word) {
      return format("fetch({}, {})", sampler_name(unit), word);
    };
    switch (module.variables[variable].space) {
      case Space::constant: return fetch(constants_unit, format("{}u + {}", place, index));
      case Space::arguments:
        return printed_.plan.has_uniform_arguments ? argument_word(variable, word_index(load))
                                                   : fetch(arguments_unit, index);
      case Space::buffer: {
        std::string word = fetch(first_buffer_unit + place, index);
        if (!printed_.events.may_see_own_store(id_, load)) return word;
        return format("with_own_stores({}u, {}, {})", place, index, word);
      }
      default: return local_word(variable, word_index(load));
    }
  }

  /// NVIDIA's compiler refuses an index that it can prove too large, even in code that never runs.
  std::string local_word(VariableId variable, Value index) const {
    const std::string name = shader::name_of(module, variable);
    if (function.constant(index)) return format("{}[{}]", name, index_text(variable, index));
    return format("{0}[min({1}, uint({0}.length()) - 1u)]", name, text(index));
  }

  void print_write(const Instruction& write) {
    const VariableId variable = passes::accessed_variable(function, write);
    const std::string index = index_text(variable, word_index(write));
    const std::string value = text(write.operands[1]);
    if (module.variables[variable].space != Space::buffer) {
      return out.line("{} = {};", local_word(variable, word_index(write)), value);
    }
    const std::uint32_t buffer = printed_.layout.places[variable];
    if (printed_.form == Form::gather) return out.line("store({}u, {}, {});", buffer, index, value);

    const bool is_atomic = write.op == Op::atomic;
    if (is_atomic && write.atomic_op() == AtomicOp::bit_and) return out.line("kept = {};", value);
    const bool is_part = is_atomic && write.atomic_op() == AtomicOp::bit_or;
    out.line("record({}u, {}, {}, {});", channel_of(buffer, Events::kind_of(write)), index, value,
             is_part ? format("~kept | {}", value) : "~0u");
  }

  const PrintedKernel& printed_;
  FunctionId id_;
};

}  // namespace

std::string_view spell(Type type) {
  switch (type) {
    case Type::boolean: return "bool";
    case Type::i32: return "uint";
    case Type::f32: return "float";
    default: throw InternalError(format("GLSL has no type {}", name(type)));
  }
}

void print_body(const PrintedKernel& printed, FunctionId function, CodeWriter& out) {
  GlslFunctionPrinter(printed, function, out).print_body();
}

}  // namespace kiln::webgl
