#include "builtins/source/device_operations.hpp"
#include "builtins/source/extended/extended.hpp"

namespace kiln::builtins::extended {
namespace {

/// A first guess at a function of the significand, between 1 and 2, by the special function unit.
Extended guess(float (&approximation)(float), uint64_t significand, float scale = 1) {
  const float rough = static_cast<float>(static_cast<int>(significand >> 40)) * 0x1p-23F * scale;
  const uint32_t bits = bits_of(approximation(rough));
  return {uint64_t{bits} << 40 | first_bit, soft::exponent_field(bits) - bias<float>, 0};
}

}  // namespace

[[gnu::noinline]] Extended widen(double x) {
  const uint64_t bits = bits_of(x);
  const auto sign = static_cast<uint32_t>(bits >> 63);
  if (soft::is_nan_or_infinite(bits)) return {first_bit, far_exponent, sign};
  const soft::Unpacked number(bits);
  return with_sign(sign, normalized(number.significand, number.exponent - bias<double> + 11, 0));
}

[[gnu::noinline]] double narrow(Extended x) {
  return std::bit_cast<double>(soft::round(uint64_t{x.sign} << 63, x.exponent + bias<double>,
                                           x.significand >> 1 | (x.significand & 1)));
}

[[gnu::noinline]] uint64_t rough_high_product(uint64_t a, uint64_t b) {
  constexpr uint64_t low = 0xFFFF'FFFF;
  return (a >> 32) * (b >> 32) + ((a >> 32) * (b & low) >> 32) + ((a & low) * (b >> 32) >> 32);
}

[[gnu::noinline]] Extended operator+(Extended a, Extended b) {
  if (is_smaller(a, b)) std::swap(a, b);
  const uint64_t aligned = shifted_down(b.significand, a.exponent - b.exponent);
  const bool adds = a.sign == b.sign;
  const uint64_t sum = a.significand + (adds ? aligned : 0 - aligned);
  const bool carries = adds && sum < aligned;
  return normalized(carries ? sum >> 1 | first_bit : sum, a.exponent + (carries ? 1 : 0), a.sign);
}

[[gnu::noinline]] Extended operator*(Extended a, Extended b) {
  const uint64_t product = rough_high_product(a.significand, b.significand);
  const bool is_full = product >= first_bit;
  return {is_full ? product : product << 1, a.exponent + b.exponent + (is_full ? 1 : 0),
          a.sign ^ b.sign};
}

// In both of these, one step of the third order turns a guess's 21 bits into 63.

[[gnu::noinline]] Extended reciprocal(Extended x) {
  const Extended rough =
      with_sign(x.sign, scaled(guess(kiln_op_rcp_approx, x.significand), -x.exponent));
  const Extended error = one - x * rough;
  return rough + rough * (error + error * error);
}

[[gnu::noinline]] Extended square_root(Extended x) {
  const float odd_part = (x.exponent & 1) != 0 ? 2 : 1;
  const Extended inverse =
      scaled(guess(kiln_op_rsqrt_approx, x.significand, odd_part), -(x.exponent >> 1));
  const Extended rough = x * inverse;
  const Extended error = one - rough * inverse;
  return rough + rough * error * (half + constant(0.375) * error);
}

}  // namespace kiln::builtins::extended
