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
    case Op::half_to_float: return "unpackHalf2x16({0}).x";
    case Op::float_to_half: return "packHalf2x16(vec2({0}, 0.0))";
    case Op::pixel: return "uint(gl_FragCoord.{0})";
    default: return shader::common_pattern(op);
  }
}

char component(std::size_t index) { return "xyzw"[index]; }

class GlslFunctionPrinter final : public shader::FunctionPrinter {
 public:
  GlslFunctionPrinter(const Module& printed, FunctionId id, const shader::MemoryLayout& layout,
                      const Plan& plan, CodeWriter& writer)
      : FunctionPrinter(printed, id, writer), layout_(layout), plan_(plan) {}

 private:
  using FunctionPrinter::spell;
  std::string_view spell(Type type) const override { return webgl::spell(type); }

  /// Direct3D's compiler drops the body of a switch with only a default, and NVIDIA's takes time in
  /// proportion to the whole shader for each `do {} while (false)`.
  std::array<std::string_view, 2> wrapper() const override { return {"for (;;) {", "break; }"}; }

  void print_operation(const Instruction& instruction) override {
    if (is_pointer(instruction)) return;
    const Values& in = instruction.operands;
    const std::uint32_t number = instruction.immediate;
    switch (instruction.op) {
      case Op::load: return define_words(instruction, loaded(instruction));
      case Op::store:
        return out.line("{} = {};", local(instruction), words({in.begin() + 1, in.end()}));
      case Op::draw_parameter:
        return define(instruction.result(),
                      format("{}[{}].{}", draw_uniform, number / 4, component(number % 4)));
      case Op::earlier_word: return define(instruction.result(), fetch(earlier_unit, text(in[0])));
      case Op::logged_event:
        return define_words(instruction, format("texelFetch({}, ivec3({}), 0)",
                                                sampler_name(earlier_unit), join(texts(in), ", ")));
      case Op::output: return out.line("results[{}] = {};", number, words(in));
      case Op::discard: return out.line("discard;");
      default: break;
    }
    const Type result = function.type(instruction.result());
    define(instruction.result(),
           shader::fill_pattern(pattern_of(instruction.op, result), instruction, texts(in),
                                spell(result), "uint", "int"));
  }

  /// One word, or a vector of four.
  std::string words(const Values& values) const {
    return values.size() == 1 ? text(values[0]) : format("uvec4({})", join(texts(values), ", "));
  }
  void define_words(const Instruction& instruction, std::string_view expression) {
    if (instruction.results.size() == 1) return define(instruction.result(), expression);
    define_members(instruction, "uvec4", expression, component);
  }

  static std::string fetch(std::uint32_t unit, std::string_view word) {
    return format("fetch({}, {})", sampler_name(unit), word);
  }

  std::string loaded(const Instruction& load) const {
    const VariableId variable = passes::accessed_variable(function, load);
    const std::string index = index_text(variable, word_index(load));
    const std::uint32_t place = layout_.places[variable];
    switch (module.variables[variable].space) {
      case Space::constant: return fetch(constants_unit, format("{}u + {}", place, index));
      case Space::arguments:
        return plan_.has_uniform_arguments ? argument_word(variable, word_index(load))
                                           : fetch(arguments_unit, index);
      case Space::buffer: return fetch(first_buffer_unit + place, index);
      default: return local(load);
    }
  }

  /// NVIDIA's compiler refuses an index that it can prove too large, even in code that never runs.
  std::string local(const Instruction& access) const {
    const VariableId variable = passes::accessed_variable(function, access);
    const std::string name = c_like::name_of(module, variable);
    const Value word = word_index(access);
    const bool is_vector = function.accessed_bytes(access) > byte_size(Type::i32);
    const std::string index = index_text(variable, word) + (is_vector ? " / 4u" : "");
    if (function.constant(word)) return format("{}[{}]", name, index);
    return format("{0}[min({1}, uint({0}.length()) - 1u)]", name, index);
  }

  const shader::MemoryLayout& layout_;
  const Plan& plan_;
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

void print_body(const Module& module, FunctionId function, const shader::MemoryLayout& layout,
                const Plan& plan, CodeWriter& out) {
  GlslFunctionPrinter(module, function, layout, plan, out).print_body();
}

}  // namespace kiln::webgl
