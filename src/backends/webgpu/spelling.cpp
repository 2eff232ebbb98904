#include "backends/webgpu/spelling.hpp"

#include <bit>

#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::webgpu {

using namespace ir;

namespace {

/// In a pattern, {0} to {2} are the operands, and {3} is the result's type.
std::string_view pattern_of(Op op, Type result) {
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
    case Op::sdiv: return "u32(i32({0}) / i32({1}))";
    // Vulkan leaves a remainder of negative numbers undefined, and wgpu passes WGSL's on as it is.
    case Op::srem: return "{0} - u32(i32({0}) / i32({1})) * {1}";
    case Op::smin: return "u32(min(i32({0}), i32({1})))";
    case Op::smax: return "u32(max(i32({0}), i32({1})))";
    case Op::umin:
    case Op::fmin: return "min({0}, {1})";
    case Op::umax:
    case Op::fmax: return "max({0}, {1})";

    case Op::bit_and: return "{0} & {1}";
    case Op::bit_or: return "{0} | {1}";
    case Op::bit_xor: return result == Type::boolean ? "{0} != {1}" : "{0} ^ {1}";
    case Op::shl: return "{0} << {1}";
    case Op::lshr: return "{0} >> {1}";
    case Op::ashr: return "u32(i32({0}) >> {1})";
    case Op::count_ones: return "countOneBits({0})";
    case Op::leading_zeros: return "countLeadingZeros({0})";
    case Op::trailing_zeros: return "countTrailingZeros({0})";

    case Op::sqrt:
    case Op::sqrt_approx: return "sqrt({0})";
    case Op::mad: return "{0} * {1} + {2}";
    case Op::fneg: return "-{0}";
    case Op::fabs: return "abs({0})";
    case Op::floor: return "floor({0})";
    case Op::ceil: return "ceil({0})";
    case Op::trunc: return "trunc({0})";
    case Op::rint: return "round({0})";
    case Op::rcp_approx: return "1f / {0}";
    case Op::rsqrt_approx: return "inverseSqrt({0})";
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
    case Op::slt: return "i32({0}) < i32({1})";
    case Op::sle: return "i32({0}) <= i32({1})";
    case Op::select: return "select({2}, {1}, {0})";

    case Op::unsigned_to_float:
    case Op::float_to_unsigned: return "{3}({0})";
    case Op::signed_to_float:
    case Op::float_to_signed: return "{3}(i32({0}))";
    case Op::bitcast: return "bitcast<{3}>({0})";

    case Op::thread_index: return "thread";
    case Op::group_index: return "group.{0}";
    case Op::group_count: return "groups.{0}";
    case Op::lane: return "lane";
    case Op::shuffle: return "subgroupShuffle({0}, {1})";
    case Op::ballot_word: return "subgroupBallot({0})[{1}]";
    default: throw InternalError(format("WGSL has no form of '{}'", name(op)));
  }
}

}  // namespace

std::string_view spell(Type type) {
  switch (type) {
    case Type::boolean: return "bool";
    case Type::i32: return "u32";
    case Type::f32: return "f32";
    default: throw InternalError(format("WGSL has no type {}", name(type)));
  }
}

std::string spell(Constant constant) {
  if (constant.type == Type::boolean) return constant.bits != 0 ? "true" : "false";
  if (constant.type == Type::i32) {
    return constant.bits <= 0xFFFF ? format("{}u", constant.bits) : format("{:#x}u", constant.bits);
  }
  const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(constant.bits));
  return value < 0 ? format("({:.9g}f)", value) : format("{:.9g}f", value);
}

std::string spell_operation(const Function& function, const Instruction& instruction,
                            std::vector<std::string> operands) {
  const Type result = function.type(instruction.result());
  if (info(instruction.op).immediate == Immediate::axis) {
    operands = {std::string(1, static_cast<char>('x' + instruction.axis()))};
  }
  operands.resize(3);
  return kiln::format(fmt::runtime(pattern_of(instruction.op, result)), operands[0], operands[1],
                      operands[2], spell(result));
}

std::string_view atomic_function(AtomicOp op) {
  switch (op) {
    case AtomicOp::exchange: return "atomicExchange";
    case AtomicOp::add: return "atomicAdd";
    case AtomicOp::bit_and: return "atomicAnd";
    case AtomicOp::bit_or: return "atomicOr";
    case AtomicOp::bit_xor: return "atomicXor";
    case AtomicOp::umin: return "atomicMin";
    case AtomicOp::umax: return "atomicMax";
    default: throw InternalError("WGSL has no such atomic operation on a u32");
  }
}

}  // namespace kiln::webgpu
