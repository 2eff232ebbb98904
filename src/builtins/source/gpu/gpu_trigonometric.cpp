// sin, cos and tan of doubles.
#include <numbers>

#include "builtins/source/double_word.hpp"
#include "builtins/source/gpu/gpu.hpp"

namespace kiln::builtins {
namespace {

/// pi / 2 in three parts. The second is rounded down, so that all are positive and -0 stays -0.
constexpr double half_pi_high = 0x1.921fb54442d18p+0;
constexpr double half_pi_middle = 0x1.1a62633145c06p-54;
constexpr double half_pi_low = 0x1.c1cd129024e09p-107;

/// 2 / pi in binary, with one word before the point.
constexpr std::uint32_t two_over_pi[] = {
    0x00000000, 0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB,
    0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E, 0xE88235F5,
    0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B, 0x1FF897FF,
    0xDE05980F, 0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D, 0x7527BAC7,
    0xEBE5F17B, 0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046};

/// An angle of quarters * pi / 2 + rest, with |rest| <= pi / 4, give or take whole turns.
struct Reduced {
  DoubleWord<double> rest;
  std::uint32_t quarters;
};

/// The reduction for |x| >= 2^30, by Payne and Hanek's method.
[[gnu::always_inline]] inline Reduced reduce_far(double x) {
  const std::uint32_t high_digits = (high_word(x) & 0xF'FFFF) | 0x10'0000;
  const std::uint32_t last_place = (high_word(x) >> 20 & 0x7FF) - bias<double> - 52;
  // The bits of the table before this one add only whole turns to its product with x.
  const std::uint32_t first = last_place + 30;

  // |x| * 2 / pi modulo 4, with two bits before the point. A kernel has as many registers as its
  // rarest path needs, and a loop over short words needs fewest.
  std::uint32_t top = 0, second = 0, third = 0, fourth = 0;
  std::uint64_t carry = 0;
#pragma clang loop unroll(disable)
  for (int index = 5; index >= 0; --index) {
    const std::uint32_t* words = two_over_pi + (first / 32 + index);
    const std::uint64_t bits = (std::uint64_t{words[0]} << 32 | words[1]) << first % 32 >> 32;
    const std::uint64_t low = low_word(x) * bits + (carry & 0xFFFF'FFFF);
    carry = high_digits * bits + (carry >> 32) + (low >> 32);
    fourth = third;
    third = second;
    second = top;
    top = static_cast<std::uint32_t>(low);
  }

  const std::uint32_t quarters = (top + (1U << 29)) >> 30;
  const auto leading = static_cast<std::int32_t>(top - (quarters << 30));
  DoubleWord<double> fraction = ordered_sum(leading * 0x1p-30, second * 0x1p-62);
  fraction = ordered_sum(fraction.high, fused<double>(third, 0x1p-94, fraction.low));
  fraction.low = fused<double>(fourth, 0x1p-126, fraction.low);
  const auto [high, low] = fraction * DoubleWord<double>{half_pi_high, half_pi_middle};
  const DoubleWord<double> rest = ordered_sum(high, low + 0 * x);  // NaN if x is not finite.
  return x < 0 ? Reduced{-rest, 0 - quarters} : Reduced{rest, quarters};
}

/// The reduction for |x| < 2^30.
class NearAngle {
 public:
  explicit NearAngle(double x) {
    // Adding it rounds a small number to a whole one, and leaves that in the low bits.
    constexpr double rounder = 0x1.8p52;
    const double shifted = fused(x, 2 * std::numbers::inv_pi, rounder);
    quarters_ = low_word(shifted);
    n_ = shifted - rounder;
    rough_ = fused(n_, -half_pi_high, x);  // Exact.
  }

  Reduced in_one_word() const {
    return {{fused(n_, -half_pi_low, fused(n_, -half_pi_middle, rough_))}, quarters_};
  }

  /// Near a multiple of pi / 2, the low word may be well over an ulp of the high one.
  Reduced in_two_words() const {
    const DoubleWord<double> step = exact_product(n_, -half_pi_middle);
    // Exact even if the step is the larger, since `rough_` has no digit below the step's last.
    const auto [high, low] = ordered_sum(rough_, step.high);
    return {{high, fused(n_, -half_pi_low, low + step.low)}, quarters_};
  }

 private:
  std::uint32_t quarters_;
  double n_;
  double rough_;
};

bool is_near(double x) { return magnitude(x) < 0x1p30; }

/// sin(angle + quarters * pi / 2). The threads of a warp are in different quadrants, so one
/// polynomial serves all four, by cos r = 1 - 2 sin^2(r / 2).
[[gnu::always_inline]] inline double sine(const Reduced& angle, std::uint32_t quarters) {
  const std::uint32_t quadrant = angle.quarters + quarters;
  const std::uint32_t is_cosine = quadrant % 2;
  const double r = angle.rest.high;
  // With `tiny`, the square has an exponent to subtract from, and the excess is positive for a zero
  // r, which so keeps its sign.
  constexpr double tiny = 0x1p-500;
  const double square = fused(r, r, tiny);
  // The square of r, or of r / 2.
  const double z = from_words(high_word(square) - (is_cosine << 21), low_word(square));
  // sin(a) / a - 1 from z = a^2, for |a| <= pi / 4.
  const double excess =
      fused_polynomial(z, 0x1.5d8f8p-33, -0x1.ae5e6p-26, 0x1.71de357aa2408p-19,
                       -0x1.a01a019c27ebap-13, 0x1.111111110fa2p-7, -0x1.555555555554bp-3, tiny);
  const double s = fused(excess, r, r);  // sin r, or 2 sin(r / 2).
  const double result = is_cosine != 0 ? fused(-0.5 * s, s, 1.) : s;
  return from_words(high_word(result) ^ quadrant / 2 << 31, low_word(result));
}

[[gnu::always_inline]] inline double tangent(const Reduced& angle) {
  const auto [r, r_low] = angle.rest;
  const double z = r * r;
  // tan(r) / r - 1, for |r| <= pi / 4.
  const double excess =
      fused_polynomial(z, 0x1.5dccp-16, -0x1.77f85p-15, 0x1.76bdcp-14, -0x1.b8b7dp-16,
                       0x1.1e238p-13, 0x1.d2737p-13, 0x1.37fa50ae303e5p-11, 0x1.7d5b6425bdefcp-10,
                       0x1.d6d932f6a1a45p-9, 0x1.226e12618a4fp-7, 0x1.664f49a8187ep-6,
                       0x1.ba1ba1b46d369p-5, 0x1.11111111182e1p-3, 0x1.55555555554f1p-2) *
      z;
  const auto [high, low] = ordered_sum(r, fused(excess, r, fused(r_low, z, r_low)));
  if (angle.quarters % 2 == 0) return with_sign_of(r, high);  // Only a zero could lose its sign.
  // -1 / (high + low) = guess * (1 + error + error^2 + ...)
  const double guess = reciprocal(static_cast<float>(-high));
  const double error = fused(low, guess, fused(high, guess, 1.));
  return fused(guess, fused(error, error, error), guess);
}

[[gnu::noinline, gnu::cold]] double far_sine(double x, std::uint32_t quarters) {
  return sine(reduce_far(x), quarters);
}

[[gnu::noinline, gnu::cold]] double far_tangent(double x) { return tangent(reduce_far(x)); }

// The near result is computed before the test, so that a sine and a cosine share their reduction.
double any_sine(double x, std::uint32_t quarters) {
  const double near = sine(NearAngle(x).in_one_word(), quarters);
  return is_near(x) ? near : far_sine(x, quarters);
}

}  // namespace

KILN_BUILTIN(double, sin_gpu)(double x) { return any_sine(x, 0); }
KILN_BUILTIN(double, cos_gpu)(double x) { return any_sine(x, 1); }
KILN_BUILTIN(double, tan_gpu)(double x) {
  return is_near(x) ? tangent(NearAngle(x).in_two_words()) : far_tangent(x);
}

}  // namespace kiln::builtins
