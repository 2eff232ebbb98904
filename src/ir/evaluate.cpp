#include "ir/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "kiln/detail/narrow_floats.hpp"
#include "support/bits.hpp"

namespace kiln::ir {
namespace {

using Bits = std::uint64_t;
using Operands = std::span<const Constant>;

std::optional<Bits> evaluate_integer(Op op, Operands operands) {
  const unsigned width = bit_width(operands.front().type);
  const Bits a = operands.front().bits;
  const Bits b = operands.back().bits;
  const std::int64_t signed_a = operands.front().as_signed();
  const std::int64_t signed_b = operands.back().as_signed();
  switch (op) {
    case Op::add:
    case Op::offset: return a + b;
    case Op::sub: return a - b;
    case Op::mul:
    case Op::umul_wide: return a * b;
    case Op::smul_wide: return signed_a * signed_b;
    case Op::umul_high: return static_cast<Bits>(__uint128_t{a} * b >> width);
    case Op::sdiv: return b == 0 ? 0 : signed_b == -1 ? 0 - a : Bits(signed_a / signed_b);
    case Op::srem: return b == 0 || signed_b == -1 ? 0 : signed_a % signed_b;
    case Op::udiv: return b == 0 ? 0 : a / b;
    case Op::urem: return b == 0 ? 0 : a % b;
    case Op::smin: return std::min(signed_a, signed_b);
    case Op::smax: return std::max(signed_a, signed_b);
    case Op::umin: return std::min(a, b);
    case Op::umax: return std::max(a, b);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shl: return b < width ? a << b : 0;
    case Op::lshr: return b < width ? a >> b : 0;
    case Op::ashr: return b < width ? signed_a >> b : 0;
    case Op::funnel_shl: return (a << 32 | operands[1].bits) << (b % 32) >> 32;
    case Op::count_ones: return std::popcount(a);
    case Op::leading_zeros: return width - std::bit_width(a);
    case Op::trailing_zeros: return a == 0 ? width : std::countr_zero(a);
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::slt: return signed_a < signed_b;
    case Op::sle: return signed_a <= signed_b;
    case Op::ult: return a < b;
    case Op::ule: return a <= b;
    case Op::zext:
    case Op::low_word: return a;
    case Op::sext: return signed_a;
    default: return std::nullopt;
  }
}

Bits bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
Bits bits_of(double value) { return std::bit_cast<Bits>(value); }

template <class Float>
std::optional<Bits> evaluate_float(Op op, Type result_type, Operands operands) {
  const auto at = [&](std::size_t index) {
    return static_cast<Float>(operands[std::min(index, operands.size() - 1)].as_double());
  };
  const Float a = at(0);
  const Float b = at(1);
  const Bits sign = Bits{1} << (8 * sizeof(Float) - 1);
  const double integer_limit = std::ldexp(1.0, static_cast<int>(bit_width(result_type)));
  switch (op) {
    case Op::fadd: return bits_of(a + b);
    case Op::fsub: return bits_of(a - b);
    case Op::fmul: return bits_of(a * b);
    case Op::fdiv: return bits_of(a / b);
    case Op::sqrt:
    case Op::sqrt_approx: return bits_of(std::sqrt(a));
    case Op::fma:
    case Op::mad: return bits_of(std::fma(a, b, at(2)));
    case Op::fneg: return operands[0].bits ^ sign;
    case Op::fabs: return operands[0].bits & ~sign;
    case Op::copysign: return (operands[0].bits & ~sign) | (operands[1].bits & sign);
    case Op::fmin: return bits_of(b < a || std::isnan(a) ? b : a);
    case Op::fmax: return bits_of(b > a || std::isnan(a) ? b : a);
    case Op::floor: return bits_of(std::floor(a));
    case Op::ceil: return bits_of(std::ceil(a));
    case Op::trunc: return bits_of(std::trunc(a));
    case Op::rint: return bits_of(std::nearbyint(a));
    case Op::rcp_approx: return bits_of(1 / a);
    case Op::rsqrt_approx: return bits_of(static_cast<Float>(1 / std::sqrt(double{a})));
    case Op::exp2_approx: return bits_of(std::exp2(a));
    case Op::log2_approx: return bits_of(std::log2(a));
    case Op::sin_approx: return bits_of(std::sin(a));
    case Op::cos_approx: return bits_of(std::cos(a));
    case Op::float_to_half: return detail::float_to_half(static_cast<float>(a));
    case Op::float_to_bfloat16: return detail::float_to_bfloat16(static_cast<float>(a));
    case Op::feq: return a == b;
    case Op::fne: return a != b;
    case Op::flt: return a < b;
    case Op::fle: return a <= b;
    case Op::fconvert: return Constant::of_float(result_type, a).bits;
    case Op::float_to_signed:
      return std::trunc(a) >= -integer_limit / 2 && a < integer_limit / 2
                 ? static_cast<std::int64_t>(a)
                 : 0;
    case Op::float_to_unsigned: return a > -1 && a < integer_limit ? static_cast<Bits>(a) : 0;
    default: return std::nullopt;
  }
}

Bits to_float(Type type, auto integer) {
  return type == Type::f32 ? bits_of(static_cast<float>(integer))
                           : bits_of(static_cast<double>(integer));
}

/// A float has over twice a half's digits, so rounding to it first changes nothing.
Bits on_both_halves(Operands operands, auto operation) {
  const auto at = [&](unsigned shift) -> Bits {
    return detail::float_to_half(operation(detail::half_to_float(operands[0].bits >> shift),
                                           detail::half_to_float(operands[1].bits >> shift)));
  };
  return at(16) << 16 | at(0);
}

std::optional<Bits> evaluate_on_bits(Op op, Type result_type, Operands operands) {
  switch (op) {
    case Op::select: return operands[operands[0].bits != 0 ? 1 : 2].bits;
    case Op::freeze:
    case Op::is_known:
    case Op::bitcast: return operands[0].bits;
    case Op::half_to_float: return bits_of(detail::half_to_float(operands[0].bits & 0xFFFF));
    case Op::add_halves: return on_both_halves(operands, std::plus());
    case Op::sub_halves: return on_both_halves(operands, std::minus());
    case Op::mul_halves: return on_both_halves(operands, std::multiplies());
    case Op::signed_to_float: return to_float(result_type, operands[0].as_signed());
    case Op::unsigned_to_float: return to_float(result_type, operands[0].bits);
    default: return evaluate_integer(op, operands);
  }
}

std::optional<Constant> constant_of(Type type, std::optional<Bits> bits) {
  if (!bits) return std::nullopt;
  return Constant{type, *bits & low_bits(bit_width(type))};
}

}  // namespace

std::optional<Constant> evaluate_on_integers(Op op, Type result_type, Operands operands) {
  if (!is_pure(op) || operands.empty()) return std::nullopt;
  return constant_of(result_type, evaluate_on_bits(op, result_type, operands));
}

std::optional<Constant> evaluate(Op op, Type result_type, Operands operands) {
  const bool keeps_bits = op == Op::freeze || op == Op::bitcast;
  const Type type = is_pure(op) && !keeps_bits && !operands.empty() ? operands[0].type : Type::i32;
  switch (type) {
    case Type::f32:
      return constant_of(result_type, evaluate_float<float>(op, result_type, operands));
    case Type::f64:
      return constant_of(result_type, evaluate_float<double>(op, result_type, operands));
    default: return evaluate_on_integers(op, result_type, operands);
  }
}

}  // namespace kiln::ir
