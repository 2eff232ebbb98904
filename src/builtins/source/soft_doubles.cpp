// The IR's operations on f64, for devices that have only 32-bit numbers. Each gives the bits that
// IEEE 754 asks for. The long ones stay calls, or a few lines of a kernel would fill a shader.
#include "builtins/source/device_operations.hpp"
#include "builtins/source/soft_sums.hpp"

namespace kiln::builtins::soft {
namespace {

using std::int32_t;
using std::int64_t;
using Double = uint64_t;

constexpr Double sign = sign_bit<Double>;
constexpr Double one = std::bit_cast<Double>(1.0);
constexpr Double half = std::bit_cast<Double>(0.5);

[[gnu::noinline]] Double add(Double a, Double b) { return sum_of(a, b); }

/// The whole number nearest to (rest >> dropped) * scale. Both fit in 32 bits.
int64_t next_digit(uint64_t rest, int dropped, float scale) {
  const auto top = static_cast<int32_t>(static_cast<int64_t>(rest) >> dropped);
  return static_cast<int32_t>(__builtin_rintf(static_cast<float>(top) * scale));
}

/// From a result that is within one of the truth, and what it leaves over.
uint64_t with_sticky_bit(uint64_t result, uint64_t rest) {
  return (result - (rest >> 63)) << 1 | (rest != 0 ? 1 : 0);
}

/// Long division with signed digits of about 19 bits, which a float can guess to within 3/4.
uint64_t divide_significands(uint64_t dividend, uint64_t divisor) {
  const float inverse = kiln_op_rcp_approx(static_cast<float>(static_cast<int32_t>(divisor >> 23)));
  uint64_t quotient = 0;
  uint64_t rest = dividend;
  const auto step = [&](int bits) {
    const int64_t digit = next_digit(rest, 23, inverse * static_cast<float>(1 << bits));
    quotient = (quotient << bits) + digit;
    rest = (rest << bits) - digit * divisor;
  };
  step(18);
  step(19);
  step(19);
  return with_sticky_bit(quotient, rest);
}

[[gnu::noinline]] Double divide(Double a, Double b) {
  if (is_special(a) || is_special(b)) [[unlikely]] {
    return special_quotient(a, b);
  }
  Unpacked x(a);
  Unpacked y(b);
  x.normalize();
  y.normalize();
  const uint64_t quotient = divide_significands(x.significand, y.significand);
  const bool is_below_one = quotient >> 57 == 0;
  return round(sign_of(a ^ b),
               x.exponent - y.exponent + exponent_bias<Double> - (is_below_one ? 1 : 0),
               is_below_one ? quotient << 6 : quotient << 5);
}

/// Of a number from 2^52 to 2^54, with 19, 37 and then 55 bits of fraction, by Newton's method.
uint64_t root_of_significand(uint64_t square) {
  const float rough = static_cast<float>(static_cast<int32_t>(square >> 24)) * 0x1p-28F;
  const float inverse = kiln_op_rsqrt_approx(rough);
  uint64_t root = next_digit(square, 24, inverse * 0x1p-9F);
  root = (root << 18) + next_digit(square - (root * root << 14), 6, inverse * 0x1p-10F);
  root = (root << 18) + next_digit((square << 22) - root * root, 10, inverse * 0x1p-10F);
  return with_sticky_bit(root, (square << 58) - root * root);
}

[[gnu::noinline]] Double square_root(Double a) {
  if (a - 1 >= infinite<Double> - 1) [[unlikely]] {
    return a > sign ? quiet_nan<Double> : a;
  }
  Unpacked x(a);
  x.normalize();
  const int doubled = x.exponent + exponent_bias<Double>;
  const uint64_t square = (doubled & 1) != 0 ? x.significand << 1 : x.significand;
  return pack<Double>(0, doubled >> 1, root_of_significand(square) << 6);
}

[[gnu::noinline]] Double multiply_doubles(Double a, Double b) { return product_of(a, b); }

bool are_zeros(Double a, Double b) { return size_of(a | b) == 0; }
bool equal(Double a, Double b) { return any_of(all_of(a == b, !is_nan_bits(a)), are_zeros(a, b)); }

/// An integer that is ordered like the number, with -0 just below 0.
int64_t rank(Double x) {
  const auto bits = static_cast<int64_t>(x);
  return bits ^ (bits >> 63 & INT64_MAX);
}

enum class Direction : std::uint8_t { towards_zero, away_from_zero, nearest };

Double to_whole(Double x, Direction direction) {
  const int power = exponent_field(x) - exponent_bias<Double>;
  if (power >= fraction_width<Double>) return x;
  if (power < 0) {
    const Double threshold = direction == Direction::nearest          ? half
                             : direction == Direction::away_from_zero ? 0
                                                                      : one;
    return sign_of(x) | (size_of(x) > threshold ? one : 0);
  }
  const uint64_t fraction = ~uint64_t{0} >> (64 - fraction_width<Double> + power);
  if (direction == Direction::away_from_zero) x += fraction;
  if (direction == Direction::nearest) x += (fraction >> 1) + ((x & (fraction + 1)) != 0 ? 1 : 0);
  return x & ~fraction;
}

Direction away_if(bool away) { return away ? Direction::away_from_zero : Direction::towards_zero; }

}  // namespace

KILN_BUILTIN(Double, kiln_soft_fadd)(Double a, Double b) { return add(a, b); }
KILN_BUILTIN(Double, kiln_soft_fsub)(Double a, Double b) { return add(a, b ^ sign); }
KILN_BUILTIN(Double, kiln_soft_fmul)(Double a, Double b) { return multiply_doubles(a, b); }
KILN_BUILTIN(Double, kiln_soft_fdiv)(Double a, Double b) { return divide(a, b); }
KILN_BUILTIN(Double, kiln_soft_sqrt)(Double a) { return square_root(a); }

KILN_BUILTIN(Double, kiln_soft_fneg)(Double a) { return a ^ sign; }
KILN_BUILTIN(Double, kiln_soft_fabs)(Double a) { return size_of(a); }
KILN_BUILTIN(Double, kiln_soft_copysign)(Double a, Double b) { return size_of(a) | sign_of(b); }

KILN_BUILTIN(bool, kiln_soft_feq)(Double a, Double b) { return equal(a, b); }
KILN_BUILTIN(bool, kiln_soft_fne)(Double a, Double b) { return !equal(a, b); }
KILN_BUILTIN(bool, kiln_soft_flt)(Double a, Double b) {
  return all_of(!is_nan_bits(a), !is_nan_bits(b), rank(a) < rank(b), !are_zeros(a, b));
}
KILN_BUILTIN(bool, kiln_soft_fle)(Double a, Double b) {
  return all_of(!is_nan_bits(a), !is_nan_bits(b), any_of(rank(a) <= rank(b), are_zeros(a, b)));
}

KILN_BUILTIN(Double, kiln_soft_fmin)(Double a, Double b) {
  return any_of(is_nan_bits(a), all_of(rank(b) < rank(a), !is_nan_bits(b))) ? b : a;
}
KILN_BUILTIN(Double, kiln_soft_fmax)(Double a, Double b) {
  return any_of(is_nan_bits(a), all_of(rank(b) > rank(a), !is_nan_bits(b))) ? b : a;
}

KILN_BUILTIN(Double, kiln_soft_floor)(Double a) { return to_whole(a, away_if(sign_of(a) != 0)); }
KILN_BUILTIN(Double, kiln_soft_ceil)(Double a) { return to_whole(a, away_if(sign_of(a) == 0)); }
KILN_BUILTIN(Double, kiln_soft_trunc)(Double a) { return to_whole(a, Direction::towards_zero); }
KILN_BUILTIN(Double, kiln_soft_rint)(Double a) { return to_whole(a, Direction::nearest); }

}  // namespace kiln::builtins::soft
