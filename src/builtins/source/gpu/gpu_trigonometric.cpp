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

/// The digits of 2 / pi in base 2^48.
constexpr double two_over_pi[] = {
    0xA2F9836E4E44, 0x1529FC2757D1, 0xF534DDC0DB62, 0x95993C439041, 0xFE5163ABDEBB,
    0xC561B7246E3A, 0x424DD2E00649, 0x2EEA09D1921C, 0xFE1DEB1CB129, 0xA73EE88235F5,
    0x2EBB4484E99C, 0x7026B45F7E41, 0x3991D6398353, 0x39F49C845F8B, 0xBDF9283B1FF8,
    0x97FFDE05980F, 0xEF2F118B5A0A, 0x6D1F6D367ECF, 0x27CB09B74F46, 0x3F669E5FEA2D,
    0x7527BAC7EBE5, 0xF17B3D0739F7, 0x8A5292EA6BFB, 0x5FB11F8D5D08, 0x56033046FC7B};

/// Adding it rounds a small number to a whole one, and leaves that in the low bits.
constexpr double rounder = 0x1.8p52;

/// An angle of quarters * pi / 2 + rest, with |rest| <= pi / 4, give or take whole turns.
struct Reduced {
  DoubleWord<double> rest;
  std::uint32_t quarters;
};

double modulo_4(double x) { return fused(__builtin_elementwise_rint(x / 4), -4., x); }

/// The reduction for |x| >= 2^30, by Payne and Hanek's method. The rest is NaN if x is not finite.
[[gnu::always_inline]] inline Reduced reduce_far(double x) {
  // The digits of 2 / pi before this one add only whole turns to its product with x.
  const int last_place = static_cast<int>(high_word(x) >> 20 & 0x7FF) - bias<double> - 52;
  const int first = (last_place - 2) / 48;
  double scaled = x * power_of_two<double>(-48 * first);
  DoubleWord<double> fraction{0};
  std::uint32_t quarters = 0;
  // A kernel has as many registers as its rarest path needs, and a loop needs fewest.
#pragma clang loop unroll(disable)
  for (int index = first; index < first + 5; ++index) {
    scaled *= 0x1p-48;
    const auto [high, low] = exact_product(scaled, two_over_pi[index]);
    fraction = fraction + modulo_4(high) + modulo_4(low);
    // Taking out the whole part at once leaves a small fraction room for its later digits.
    const double shifted = fraction.high + rounder;
    quarters += low_word(shifted);
    fraction = ordered_sum(fraction.high - (shifted - rounder), fraction.low);
  }
  const auto [high, low] = fraction * DoubleWord<double>{half_pi_high, half_pi_middle};
  return {ordered_sum(high, low), quarters};
}

/// The reduction for |x| < 2^30.
class NearAngle {
 public:
  explicit NearAngle(double x) {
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
