// The functions that std::complex leaves to the C library. Infinities, NaNs and the signs of zeros
// on branch cuts follow C's Annex G. The inverse functions use the formulas of Kahan's "Branch Cuts
// for Complex Elementary Functions".
#include <numbers>

#include "builtins/source/complex.hpp"
#include "builtins/source/double_word.hpp"
#include "builtins/source/functions.hpp"

namespace kiln::builtins {
namespace {

template <class Float>
constexpr Float right_angle = std::numbers::pi_v<Float> / 2;

template <class Float>
Complex<Float> times_i(Complex<Float> z) {
  return {-z.imaginary, z.real};
}

template <class Float>
Complex<Float> over_i(Complex<Float> z) {
  return {z.imaginary, -z.real};
}

/// An even power of two, by which |z| can neither overflow nor be subnormal.
template <class Float>
int safe_exponent(Complex<Float> z) {
  const Float size = larger_part(z);
  return size > std::numeric_limits<Float>::max() / 4   ? -2
         : size < std::numeric_limits<Float>::min() * 4 ? 64
                                                        : 0;
}

/// Whether adding 1 makes no difference to it, or a part is not finite.
template <class Float>
bool is_far(Complex<Float> z) {
  return !(magnitude(z.real) + magnitude(z.imaginary) < 1 / epsilon<Float>);
}

template <class Float>
Complex<Float> projection(Complex<Float> z) {
  if (larger_part(z) != infinity<Float>) return z;
  return {infinity<Float>, with_sign_of(z.imaginary, Float{0})};
}

template <class Float>
Complex<Float> root(Complex<Float> z) {
  if (magnitude(z.imaginary) == infinity<Float>) return {infinity<Float>, z.imaginary};
  if (z.real == 0 && z.imaginary == 0) return {0, z.imaginary};
  const int exponent = safe_exponent(z);
  const auto [x, y] = scaled(z, power_of_two<Float>(exponent));
  const Float larger =
      square_root((magnitude(x) + hypot(x, y)) / 2) * power_of_two<Float>(-exponent / 2);
  const Float smaller = magnitude(z.imaginary) / (2 * larger);
  return {z.real < 0 ? smaller : larger, with_sign_of(z.imaginary, z.real < 0 ? larger : smaller)};
}

template <class Float>
Float log_of_size(Complex<Float> z) {
  if (const Float size = larger_part(z); size > Float{0.5} && size < 2) {
    // Near the unit circle, all that matters would be lost in rounding |z|.
    return log1p(
               (exact_product(z.real, z.real) + Float{-1} + exact_product(z.imaginary, z.imaginary))
                   .high) /
           2;
  }
  const int exponent = safe_exponent(z);
  const auto [x, y] = scaled(z, power_of_two<Float>(exponent));
  return log(hypot(x, y)) - static_cast<Float>(exponent) * std::numbers::ln2_v<Float>;
}

template <class Float>
Complex<Float> logarithm(Complex<Float> z) {
  return {log_of_size(z), atan2(z.imaginary, z.real)};
}

/// `size` times a sine or cosine. Here zero times anything is zero.
template <class Float>
Float weighted(Float size, Float wave) {
  if (size == 0 && is_nan(wave)) return size;
  if (wave == 0) return with_sign_of(size, Float{1}) * wave;
  return size * wave;
}

/// (a cos angle, b sin angle). An infinite `a` outweighs an angle that is lost.
template <class Float>
Complex<Float> on_ellipse(Float a, Float b, Float angle) {
  const bool is_lost = magnitude(a) == infinity<Float> && !is_finite(angle);
  return {is_lost ? a : weighted(a, cos(angle)), weighted(b, sin(angle))};
}

/// Whether e^x is near overflow, while its product with a sine may not be.
template <class Float>
bool is_steep(Float x) {
  return x > bias<Float> * Float{0.69};
}

/// (a e^x cos angle, b e^x sin angle) for a steep x.
template <class Float>
Complex<Float> on_steep_ellipse(Float a, Float b, Float x, Float angle) {
  // Beyond this even the least sine overflows.
  const Float quarter =
      x < infinity<Float> ? exp(__builtin_elementwise_minnum(x / 4, bias<Float> * Float{0.6})) : x;
  const Complex<Float> start = on_ellipse(a * quarter, b * quarter, angle);
  const auto grown = [&](Float part) {
    return part == 0 ? part : part * quarter * quarter * quarter;
  };
  return {grown(start.real), grown(start.imaginary)};
}

template <class Float>
Complex<Float> exponential(Complex<Float> z) {
  if (is_steep(z.real)) return on_steep_ellipse<Float>(1, 1, z.real, z.imaginary);
  if (z.real > -infinity<Float> && !is_finite(z.imaginary))
    return {not_a_number<Float>, not_a_number<Float>};
  return on_ellipse(exp(z.real), exp(z.real), z.imaginary);
}

template <class Float>
Complex<Float> hyperbolic_sine(Complex<Float> z) {
  const auto [x, y] = z;
  if (!is_steep(magnitude(x))) return on_ellipse(sinh(x), cosh(x), y);
  return on_steep_ellipse<Float>(with_sign_of(x, Float{0.5}), 0.5, magnitude(x), y);
}

template <class Float>
Complex<Float> hyperbolic_cosine(Complex<Float> z) {
  const auto [x, y] = z;
  if (!is_steep(magnitude(x))) return on_ellipse(cosh(x), sinh(x), y);
  return on_steep_ellipse<Float>(0.5, with_sign_of(x, Float{0.5}), magnitude(x), y);
}

template <class Float>
Complex<Float> hyperbolic_tangent(Complex<Float> z) {
  const auto [x, y] = z;
  const Float one = with_sign_of(x, Float{1});
  if (magnitude(x) == infinity<Float> && !is_finite(y)) return {one, with_sign_of(y, Float{0})};
  const Float tangent = tan(y);
  const Float secant_squared = 1 + tangent * tangent;
  if (magnitude(x) > 20 && is_finite(y))
    return {one, 4 * tangent / secant_squared * exp(-2 * magnitude(x))};
  const Float sine = sinh(x);
  const Float divisor = 1 + secant_squared * sine * sine;
  return {x == 0 ? x : secant_squared * square_root(1 + sine * sine) * sine / divisor,
          y == 0 ? y : tangent / divisor};
}

/// The imaginary part of asin z, and minus that of acos z.
template <class Float>
Float arc_height(Complex<Float> z, Complex<Float> below, Complex<Float> above) {
  const Float height = is_far(z)
                           ? log_of_size(z) + std::numbers::ln2_v<Float>
                           : asinh(below.real * above.imaginary - below.imaginary * above.real);
  return with_sign_of(z.imaginary, height);
}

template <class Float>
Complex<Float> arc_sine(Complex<Float> z) {
  const auto [x, y] = z;
  const Complex<Float> below = root<Float>({1 - x, -y});
  const Complex<Float> above = root<Float>({1 + x, y});
  const Float across =
      is_far(z) ? magnitude(y) : below.real * above.real - below.imaginary * above.imaginary;
  return {x == 0 ? x : atan2(x, across), arc_height(z, below, above)};
}

template <class Float>
Complex<Float> arc_cosine(Complex<Float> z) {
  const auto [x, y] = z;
  const Complex<Float> below = root<Float>({1 - x, -y});
  const Complex<Float> above = root<Float>({1 + x, y});
  const Float angle = is_far(z) ? atan2(magnitude(y), x) : 2 * atan2(below.real, above.real);
  return {x == 0 ? right_angle<Float> : angle, -arc_height(z, below, above)};
}

template <class Float>
Complex<Float> area_cosine(Complex<Float> z) {
  const Complex<Float> arc = arc_cosine(z);
  return {magnitude(arc.imaginary), with_sign_of(z.imaginary, arc.real)};
}

template <class Float>
Complex<Float> area_tangent(Complex<Float> z) {
  const Float x = magnitude(z.real);
  const Float y = z.imaginary;
  if (is_far(z)) {
    const Float size = hypot(x / 2, y / 2);
    const bool has_angle = !is_nan(y) && !is_nan(size);
    return {with_sign_of(z.real, x == 0 || size == infinity<Float> ? 0 : x / 4 / size / size),
            has_angle ? with_sign_of(y, right_angle<Float>) : not_a_number<Float>};
  }
  const Float real =
      x == 1 && magnitude(y) < epsilon<Float>
          ? (std::numbers::ln2_v<Float> - log(magnitude(y))) / 2  // y * y may vanish.
          : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return {with_sign_of(z.real, real), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class Float>
Complex<Float> power(Complex<Float> z, Complex<Float> exponent) {
  const auto [a, b] = exponent;
  const auto [size, angle] = logarithm(z);
  const bool is_zeroth = a == 0 && b == 0;
  const Float real = a * size - b * angle;
  const Float imaginary = a * angle + (b == 0 ? 0 : b * size);
  return exponential<Float>({is_zeroth ? 0 : real, is_zeroth ? 0 : imaginary});
}

}  // namespace

#define KILN_COMPLEX(name, ...) \
  KILN_FOR_BOTH_FLOATS(name, Complex<Float>, (Complex<Float> z), return __VA_ARGS__)
KILN_COMPLEX(cproj, projection(z))
KILN_COMPLEX(csqrt, root(z))
KILN_COMPLEX(cexp, exponential(z))
KILN_COMPLEX(clog, logarithm(z))
KILN_COMPLEX(csinh, hyperbolic_sine(z))
KILN_COMPLEX(ccosh, hyperbolic_cosine(z))
KILN_COMPLEX(ctanh, hyperbolic_tangent(z))
KILN_COMPLEX(csin, over_i(hyperbolic_sine(times_i(z))))
KILN_COMPLEX(ccos, hyperbolic_cosine(times_i(z)))
KILN_COMPLEX(ctan, over_i(hyperbolic_tangent(times_i(z))))
KILN_COMPLEX(casin, arc_sine(z))
KILN_COMPLEX(cacos, arc_cosine(z))
KILN_COMPLEX(catan, over_i(area_tangent(times_i(z))))
KILN_COMPLEX(casinh, over_i(arc_sine(times_i(z))))
KILN_COMPLEX(cacosh, area_cosine(z))
KILN_COMPLEX(catanh, area_tangent(z))
KILN_FOR_BOTH_FLOATS(cabs, Float, (Complex<Float> z), return hypot(z.real, z.imaginary))
KILN_FOR_BOTH_FLOATS(carg, Float, (Complex<Float> z), return atan2(z.imaginary, z.real))
KILN_FOR_BOTH_FLOATS(cpow, Complex<Float>, (Complex<Float> z, Complex<Float> exponent),
                     return power(z, exponent))

}  // namespace kiln::builtins
