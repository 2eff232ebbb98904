// asin, acos, atan and atan2 of doubles. Each has one polynomial for all its ranges, since the
// threads of a warp would otherwise take several.
#include "builtins/source/gpu/gpu.hpp"

namespace kiln::builtins {
namespace {

/// The first part's product with a whole number up to 4 is exact.
constexpr double quarter_pi_high = 0x1.921fb54442d18p-1;
constexpr double quarter_pi_low = 0x1.1a62633145c07p-55;

/// The square root of zero, or of a number between 2^-70 and 1, within an ulp. NaN if x < -2^-70.
double small_root(double x) {
  // The addend keeps the guess finite for zero, and is too small to change another number.
  const double guess = kiln_op_rsqrt_approx(static_cast<float>(x) + 0x1p-100F);
  const double root = x * guess;
  // One step of Halley's method triples the correct bits.
  const double error = fused(-root, guess, 1.);
  return fused(root * error, fused(error, 0.375, 0.5), root);
}

/// The arcsine of a number s, as s * (1 + excess). For a small x that number is x. Otherwise it is
/// the root of (1 - |x|) / 2, whose arcsine is half of acos |x|.
struct Arcsine {
  explicit Arcsine(double x)
      : is_small(magnitude(x) <= 0.5),
        square(is_small ? x * x : fused(magnitude(x), -0.5, 0.5)),
        // asin(s) / s - 1, for |s| <= 1/2.
        excess(square * fused_polynomial(square, 0x1.05cd5p-5, -0x1.0af16p-6, 0x1.40af7p-6,
                                         0x1.aab78p-8, 0x1.8ee43p-7, 0x1.c6f89123078b8p-7,
                                         0x1.1c6c26843ca5ap-6, 0x1.6e89ef9c87f7dp-6,
                                         0x1.f1c72c6a353cdp-6, 0x1.6db6db41eacd3p-5,
                                         0x1.333333336f323p-4, 0x1.555555555538ep-3)) {}

  bool is_small;
  double square;  ///< Of s.
  double excess;
};

/// eighths * pi / 4 + s * (1 + excess).
double turned(double eighths, double s, double excess) {
  return fused(eighths, quarter_pi_high, s) + fused(s, excess, eighths * quarter_pi_low);
}

/// The angle of the point (x, y), or of (-x, y) if `is_left`. Neither x nor y is negative, and the
/// larger is between 2^-120 and 2^120.
[[gnu::always_inline]] inline double angle_of(double x, double y, bool is_left) {
  // Turn the point back by 0, 1 or 2 eighths of a turn, to leave a slope of at most 1/2. It is by
  // one only if x and y are within a factor of two, so that y - x is exact.
  constexpr std::int32_t factor_of_two = 1 << 20;
  const auto steepness = static_cast<std::int32_t>(high_word(y) - high_word(x));
  const bool is_steep = steepness >= factor_of_two;
  const bool is_flat = steepness <= -factor_of_two;
  const double cosine = is_steep ? 0 : 1;
  const double sine = is_flat ? 0 : 1;
  const double rise = fused(cosine, y, -(sine * x));
  const double run = fused(cosine, x, sine * y);

  const double inverse = reciprocal(run);
  const double rough = rise * inverse;
  const double slope = fused(fused(-rough, run, rise), inverse, rough);
  const double z = slope * slope;
  // atan(slope) / slope - 1, for |slope| <= 0.500001.
  const double excess =
      z * fused_polynomial(z, 0x1.4c11cp-7, -0x1.c1e9dp-6, 0x1.57187p-5, -0x1.a3a57p-5,
                           0x1.dfec975a1fedfp-5, -0x1.10f35eed5eda2p-4, 0x1.3b1144aa0c353p-4,
                           -0x1.745cf54ccae21p-4, 0x1.c71c70972c507p-4, -0x1.2492492175f1fp-3,
                           0x1.9999999991784p-3, -0x1.555555555551bp-2);

  // pi - angle is the magnitude of angle - pi.
  const double eighths = (is_steep ? 2. : sine) - (is_left ? 4 : 0);
  const double rest = slope + fused(slope, excess, eighths * quarter_pi_low);
  return magnitude(fused(eighths, quarter_pi_high, rest));
}

/// The high word of the larger magnitude. A NaN counts as larger than any number but infinity.
std::uint32_t larger_high_word(double x, double y) {
  return __builtin_elementwise_max(high_word(x) & 0x7FFF'FFFF, high_word(y) & 0x7FFF'FFFF);
}

struct Point {
  double x;
  double y;
};

/// A point at the same angle that angle_of takes, from one whose coordinates are not negative.
[[gnu::noinline, gnu::cold]] Point brought_into_range(double x, double y) {
  if (is_nan(x) || is_nan(y)) return {not_a_number<double>, not_a_number<double>};
  if (y == 0) return {1, 0};
  if (!is_finite(x) || !is_finite(y)) return {is_finite(x) ? 0. : 1., is_finite(y) ? 0. : 1.};
  // The larger goes to about 2^60, so the smaller loses digits only if their quotient vanishes.
  const int exponent = static_cast<int>(larger_high_word(x, y) >> 20) - bias<double>;
  const auto scale = power_of_two<double>((60 - exponent) >> 1);
  return {x * scale * scale, y * scale * scale};
}

}  // namespace

KILN_BUILTIN(double, asin_gpu)(double x) {
  const Arcsine arcsine(x);
  if (arcsine.is_small) return fused(x, arcsine.excess, x);
  // pi / 2 - acos |x|. Adding pi / 4 twice keeps the first sums small, and so their errors.
  const double s = -2 * small_root(arcsine.square);
  const double tail = fused(s, arcsine.excess, 2 * quarter_pi_low);
  return with_sign_of(x, quarter_pi_high + ((quarter_pi_high + s) + tail));
}

KILN_BUILTIN(double, acos_gpu)(double x) {
  const Arcsine arcsine(x);
  if (arcsine.is_small) return turned(2, -x, arcsine.excess);
  // For a negative x it is pi - acos |x|, which is the magnitude of acos |x| - pi.
  return magnitude(turned(x < 0 ? -4 : 0, 2 * small_root(arcsine.square), arcsine.excess));
}

KILN_BUILTIN(double, atan_gpu)(double x) {
  return with_sign_of(x, angle_of(1, magnitude(x) > 0x1p100 ? 0x1p100 : magnitude(x), false));
}

KILN_BUILTIN(double, atan2_gpu)(double y, double x) {
  Point point{magnitude(x), magnitude(y)};
  const std::uint32_t larger = larger_high_word(x, y);
  if (larger < high_word(0x1p-120) || larger >= high_word(0x1p120))
    point = brought_into_range(point.x, point.y);
  return with_sign_of(y, angle_of(point.x, point.y, high_word(x) >> 31 != 0));
}

}  // namespace kiln::builtins
