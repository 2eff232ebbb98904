#include "targets/webgpu/spelling.hpp"

#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "targets/shader/spelling.hpp"

namespace kiln::webgpu {

using namespace ir;

namespace {

std::string_view pattern_of(Op op, Type result) {
  switch (op) {
    case Op::bit_xor: return result == Type::boolean ? "{0} != {1}" : shader::common_pattern(op);
    case Op::count_ones: return "countOneBits({0})";
    case Op::leading_zeros: return "countLeadingZeros({0})";
    case Op::trailing_zeros: return "countTrailingZeros({0})";
    case Op::rint: return "round({0})";
    case Op::rsqrt_approx: return "inverseSqrt({0})";
    case Op::umul_high: return "u32((u64({0}) * u64({1})) >> 32u)";
    case Op::fconvert:
    case Op::zext:
    case Op::low_word: return "{3}({0})";
    case Op::sext: return "u64(i64(i32({0})))";
    case Op::half_to_float: return "unpack2x16float({0}).x";
    case Op::float_to_half: return "pack2x16float(vec2({0}, 0.0f))";
    case Op::add_halves: return "from_halves(to_halves({0}) + to_halves({1}))";
    case Op::sub_halves: return "from_halves(to_halves({0}) - to_halves({1}))";
    case Op::mul_halves: return "from_halves(to_halves({0}) * to_halves({1}))";
    case Op::select: return "select({2}, {1}, {0})";
    case Op::bitcast: return "bitcast<{3}>({0})";

    case Op::thread_index: return "thread";
    case Op::group_index: return "group.{0}";
    case Op::group_count: return "groups.{0}";
    case Op::lane: return "lane";
    case Op::read_lane: return "subgroupShuffle({0}, {1})";
    case Op::ballot_word: return "subgroupBallot({0})[{1}]";
    default: return shader::common_pattern(op);
  }
}

}  // namespace

std::string_view spell(Type type) {
  switch (type) {
    case Type::boolean: return "bool";
    case Type::i32: return "u32";
    case Type::i64: return "u64";
    case Type::f32: return "f32";
    case Type::f64: return "f64";
    default: throw InternalError(format("WGSL has no type {}", name(type)));
  }
}

std::string spell_operation(const Function& function, const Instruction& instruction,
                            std::vector<std::string> operands) {
  const Type result = function.type(instruction.result());
  const bool is_wide = !operands.empty() && function.type(instruction.operands[0]) == Type::i64;
  return shader::fill_pattern(pattern_of(instruction.op, result), instruction, std::move(operands),
                              spell(result), is_wide ? "u64" : "u32", is_wide ? "i64" : "i32");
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
