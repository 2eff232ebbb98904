#include "targets/shader/spelling.hpp"

#include <bit>

#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::shader {

using namespace ir;

std::string_view common_pattern(Op op) {
  switch (op) {
    case Op::add:
    case Op::fadd: return "{0} + {1}";
    case Op::sub:
    case Op::fsub: return "{0} - {1}";
    case Op::mul:
    case Op::fmul: return "{0} * {1}";
    case Op::udiv:
    case Op::fdiv: return "{0} / {1}";
    case Op::urem: return "{0} % {1}";
    case Op::sdiv: return "{4}({5}({0}) / {5}({1}))";
    // A remainder of negative numbers is undefined in GLSL, and in what wgpu makes of WGSL's.
    case Op::srem: return "{0} - {4}({5}({0}) / {5}({1})) * {1}";
    case Op::smin: return "{4}(min({5}({0}), {5}({1})))";
    case Op::smax: return "{4}(max({5}({0}), {5}({1})))";
    case Op::umin:
    case Op::fmin: return "min({0}, {1})";
    case Op::umax:
    case Op::fmax: return "max({0}, {1})";

    case Op::bit_and: return "{0} & {1}";
    case Op::bit_or: return "{0} | {1}";
    case Op::bit_xor: return "{0} ^ {1}";
    case Op::shl: return "{0} << {1}";
    case Op::lshr: return "{0} >> {1}";
    case Op::ashr: return "{4}({5}({0}) >> {1})";

    case Op::sqrt:
    case Op::sqrt_approx: return "sqrt({0})";
    case Op::mad: return "{0} * {1} + {2}";
    case Op::fneg: return "-{0}";
    case Op::fabs: return "abs({0})";
    case Op::floor: return "floor({0})";
    case Op::ceil: return "ceil({0})";
    case Op::trunc: return "trunc({0})";
    case Op::rcp_approx: return "1.0f / {0}";
    case Op::exp2_approx: return "exp2({0})";
    case Op::log2_approx: return "log2({0})";
    case Op::sin_approx: return "sin({0})";
    case Op::cos_approx: return "cos({0})";

    case Op::eq:
    case Op::feq: return "{0} == {1}";
    case Op::ne:
    case Op::fne: return "{0} != {1}";
    case Op::ult:
    case Op::flt: return "{0} < {1}";
    case Op::ule:
    case Op::fle: return "{0} <= {1}";
    case Op::slt: return "{5}({0}) < {5}({1})";
    case Op::sle: return "{5}({0}) <= {5}({1})";

    case Op::unsigned_to_float:
    case Op::float_to_unsigned: return "{3}({0})";
    case Op::signed_to_float:
    case Op::float_to_signed: return "{3}({5}({0}))";
    default: throw InternalError(format("shaders have no form of '{}'", name(op)));
  }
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
  const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(constant.bits));
  // As a double's digits: a float's shortest may lie past the largest float, which is an error.
  std::string digits = format("{}", static_cast<double>(value));
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return value < 0 ? format("({}f)", digits) : digits + "f";
}

}  // namespace kiln::shader
