#include "targets/shader/spelling.hpp"

#include <bit>

#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "targets/c_like/function_printer.hpp"

namespace kiln::shader {

using namespace ir;

std::string_view common_pattern(Op op) {
  switch (op) {
    case Op::sdiv: return "{4}({5}({0}) / {5}({1}))";
    // A remainder of negative numbers is undefined in GLSL, and in what wgpu makes of WGSL's.
    case Op::srem: return "{0} - {4}({5}({0}) / {5}({1})) * {1}";
    case Op::smin: return "{4}(min({5}({0}), {5}({1})))";
    case Op::smax: return "{4}(max({5}({0}), {5}({1})))";
    case Op::umin:
    case Op::fmin: return "min({0}, {1})";
    case Op::umax:
    case Op::fmax: return "max({0}, {1})";

    case Op::ashr: return "{4}({5}({0}) >> {1})";

    case Op::fabs: return "abs({0})";

    case Op::slt: return "{5}({0}) < {5}({1})";
    case Op::sle: return "{5}({0}) <= {5}({1})";

    case Op::unsigned_to_float:
    case Op::float_to_unsigned: return "{3}({0})";
    case Op::signed_to_float:
    case Op::float_to_signed: return "{3}({5}({0}))";
    default: break;
  }
  if (const std::string_view pattern = c_like::common_pattern(op); !pattern.empty()) return pattern;
  throw InternalError(format("shaders have no form of '{}'", name(op)));
}

std::string fill_pattern(std::string_view pattern, const Instruction& instruction,
                         std::vector<std::string> operands, std::string_view result_type,
                         std::string_view unsigned_type, std::string_view signed_type) {
  if (info(instruction.op).immediate == Immediate::axis) {
    operands = {std::string(1, static_cast<char>('x' + instruction.axis()))};
  }
  operands.resize(3);
  return format(fmt::runtime(pattern), operands[0], operands[1], operands[2], result_type,
                unsigned_type, signed_type);
}

std::string spell_constant(Constant constant) {
  if (constant.type == Type::boolean) return constant.bits != 0 ? "true" : "false";
  if (constant.type == Type::i32) {
    return constant.bits <= 0xFFFF ? format("{}u", constant.bits) : format("{:#x}u", constant.bits);
  }
  if (constant.type == Type::i64) return format("{:#x}lu", constant.bits);
  if (constant.type == Type::f64) return format("bitcast<f64>({:#x}lu)", constant.bits);
  const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(constant.bits));
  // As a double's digits: a float's shortest may lie past the largest float, which is an error.
  std::string digits = format("{}", static_cast<double>(value));
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return value < 0 ? format("({}f)", digits) : digits + "f";
}

}  // namespace kiln::shader
