#include "targets/opencl/spelling.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "targets/c_like/function_printer.hpp"
#include "targets/opencl/inline_ptx.hpp"

namespace kiln::opencl {

using namespace ir;

namespace {

std::string_view spell_signed(Type type) { return type == Type::i64 ? "long" : "int"; }

/// In a pattern, {0} to {2} are the operands, {3} and {4} the first operand's type as signed and as
/// it is, and {5} and {6} the same of the result.
std::string_view pattern_of(Op op, const Target& target) {
  if (target.is_nvidia && !ptx_pattern(op).empty()) return ptx_pattern(op);
  switch (op) {
    case Op::umul_high: return "mul_hi({0}, {1})";
    case Op::smul_wide: return "(ulong)((long)as_int({0}) * as_int({1}))";
    case Op::umul_wide: return "(ulong){0} * {1}";
    case Op::sdiv: return "({4})(as_{3}({0}) / as_{3}({1}))";
    case Op::srem: return "({4})(as_{3}({0}) % as_{3}({1}))";
    case Op::smin: return "as_{3}({0}) < as_{3}({1}) ? {0} : {1}";
    case Op::smax: return "as_{3}({0}) > as_{3}({1}) ? {0} : {1}";
    case Op::umin: return "{0} < {1} ? {0} : {1}";
    case Op::umax: return "{0} > {1} ? {0} : {1}";

    case Op::ashr: return "({4})(as_{3}({0}) >> {1})";
    // OpenCL takes a count modulo the width.
    case Op::funnel_shl: return "({0} << {2}) | ({1} >> 1 >> ~{2})";
    case Op::count_ones: return "(uint)popcount({0})";
    case Op::leading_zeros: return "(uint)clz({0})";
    case Op::trailing_zeros: return "(uint)popcount(~{0} & ({0} - 1))";

    // OpenCL's own mad promises no accuracy at all.
    case Op::mad:
      return target.has_fma ? c_like::common_pattern(Op::fma) : c_like::common_pattern(op);
    case Op::fabs: return "fabs({0})";
    case Op::copysign: return "copysign({0}, {1})";
    case Op::fmin: return "fmin({0}, {1})";
    case Op::fmax: return "fmax({0}, {1})";
    case Op::rint: return "rint({0})";

    case Op::rsqrt_approx: return "rsqrt({0})";

    case Op::slt: return "as_{3}({0}) < as_{3}({1})";
    case Op::sle: return "as_{3}({0}) <= as_{3}({1})";
    case Op::select: return "{0} ? {1} : {2}";

    case Op::zext:
    case Op::low_word:
    case Op::unsigned_to_float:
    case Op::fconvert: return "({6}){0}";
    case Op::sext:
    case Op::signed_to_float: return "({6})as_{3}({0})";
    case Op::float_to_signed: return "({6})convert_{5}({0})";
    case Op::float_to_unsigned: return "convert_{6}({0})";
    case Op::bitcast: return "as_{6}({0})";

    case Op::thread_index: return "(uint)get_local_id({0})";
    case Op::group_index: return "(uint)get_group_id({0})";
    case Op::group_size: return "(uint)get_local_size({0})";
    case Op::opaque_zero: return "(uint)get_global_offset(0)";
    case Op::group_count: return "(uint)get_num_groups({0})";

    case Op::lane: return "get_sub_group_local_id()";
    case Op::read_lane: return "sub_group_shuffle({0}, {1} % get_max_sub_group_size())";
    case Op::ballot: return "as_ulong(sub_group_ballot({0}).xy)";
    default: break;
  }
  if (const std::string_view pattern = c_like::common_pattern(op); !pattern.empty()) return pattern;
  throw InternalError(format("OpenCL C has no form of '{}'", name(op)));
}

std::string_view atomic_function(const Instruction& atomic) {
  if (atomic.op == Op::compare_exchange) return "cmpxchg";
  switch (atomic.atomic_op()) {
    case AtomicOp::exchange: return "xchg";
    case AtomicOp::read:
    case AtomicOp::add: return "add";
    case AtomicOp::bit_and: return "and";
    case AtomicOp::bit_or: return "or";
    case AtomicOp::bit_xor: return "xor";
    case AtomicOp::smin:
    case AtomicOp::umin: return "min";
    case AtomicOp::smax:
    case AtomicOp::umax: return "max";
    default: throw InternalError("OpenCL C has no atomic extremes of floats");
  }
}

/// Not by `format`, which leaves this to the C library, and so to the program's locale.
std::string hexadecimal(double value) {
  std::array<char, 32> digits{};
  char* const end =
      std::to_chars(digits.begin(), digits.end(), std::abs(value), std::chars_format::hex).ptr;
  return (std::signbit(value) ? "-0x" : "0x") + std::string(digits.data(), end);
}

}  // namespace

std::string_view spell(Type type) {
  constexpr std::array<std::string_view, 5> names{"bool", "uint", "ulong", "float", "double"};
  ensure(type != Type::ptr, "only addresses have type ptr");
  return names.at(static_cast<std::size_t>(type));
}

std::string spell(Constant constant) {
  if (constant.type == Type::boolean) return constant.bits != 0 ? "true" : "false";
  if (is_integer(constant.type)) {
    const std::string_view suffix = constant.type == Type::i64 ? "UL" : "U";
    return constant.bits <= 0xFFFF ? format("{}{}", constant.bits, suffix)
                                   : format("{:#x}{}", constant.bits, suffix);
  }
  const double value = constant.as_double();
  if (!std::isfinite(value)) {
    return format("as_{}({})", spell(constant.type),
                  spell(Constant{integer_like(constant.type), constant.bits}));
  }
  const std::string literal =
      format("{}{}", hexadecimal(value), constant.type == Type::f32 ? "f" : "");
  return std::signbit(value) ? format("({})", literal) : literal;
}

std::string spell_operation(const Function& function, const Instruction& instruction,
                            const std::vector<std::string>& operands, const Target& target) {
  const Type to = function.type(instruction.result());
  const Type from = operands.empty() ? to : function.type(instruction.operands[0]);
  std::vector<std::string> parts = operands;
  if (info(instruction.op).immediate == Immediate::axis) parts = {format("{}", instruction.axis())};
  parts.resize(3);
  return format(fmt::runtime(pattern_of(instruction.op, target)), parts[0], parts[1], parts[2],
                spell_signed(from), spell(from), spell_signed(to), spell(to));
}

std::string spell_accessed_type(const Function& function, const Instruction& access) {
  if (access.attributes.width != 0) return access.attributes.width == 1 ? "uchar" : "ushort";
  const Type type = function.accessed_type(access);
  const std::uint32_t count = function.accessed_bytes(access) / byte_size(type);
  return count == 1 ? std::string(spell(type)) : format("{}{}", spell(type), count);
}

std::string spell_atomic(const Function& function, const Instruction& atomic,
                         const std::vector<std::string>& operands) {
  const auto is = [&](AtomicOp op) { return atomic.op == Op::atomic && atomic.atomic_op() == op; };
  const Type type = function.accessed_type(atomic);
  const std::string_view space = atomic.attributes.space == Space::shared ? "local" : "global";
  if (is(AtomicOp::fadd)) {
    return format("add_{0}_{1}(({0} {1}*){2}, {3})", space, spell(type), operands[0], operands[1]);
  }
  const std::string_view element =
      is(AtomicOp::smin) || is(AtomicOp::smax) ? spell_signed(type) : spell(type);
  std::string values =
      format("as_{}({})", element, is(AtomicOp::read) ? spell(Constant{type, 0}) : operands[1]);
  if (atomic.op == Op::compare_exchange) values += ", " + operands[2];
  return format("{}_{}((volatile {} {}*){}, {})", type == Type::i64 ? "atom" : "atomic",
                atomic_function(atomic), space, element, operands[0], values);
}

}  // namespace kiln::opencl
