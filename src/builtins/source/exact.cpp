// The functions of <cmath> whose result is exact, or one correctly rounded operation.
#include <climits>

#include "builtins/source/builtin.hpp"

namespace kiln::builtins {
namespace {

/// The magnitude of a finite number other than zero: significand * 2^(exponent - fraction_bits),
/// with the significand's leading one at bit `fraction_bits`.
template <class Float>
struct Split {
  explicit Split(Float x) {
    constexpr Bits<Float> one = Bits<Float>{1} << fraction_bits<Float>;
    const Bits<Float> bits = bits_of(magnitude(x));
    const int shift = bits < one ? std::countl_zero(bits) - std::countl_zero(one) : 0;
    significand = ((bits << shift) & (one - 1)) | one;
    exponent = static_cast<int>((bits << shift) >> fraction_bits<Float>) - shift - bias<Float>;
  }

  Bits<Float> significand;
  int exponent;
};

template <class Float>
Float scale(Float x, long long n) {
  if (x == 0 || !is_finite(x)) return x;
  constexpr int limit = 4 * bias<Float>;
  const Split<Float> split(x);
  const int exponent = split.exponent + static_cast<int>(n < -limit  ? -limit
                                                         : n > limit ? limit
                                                                     : n);
  if (exponent > bias<Float>) return with_sign_of(x, infinity<Float>);
  if (exponent < -bias<Float> - fraction_bits<Float>) return with_sign_of(x, Float{0});
  // Only the last product can round.
  const Float unit =
      static_cast<Float>(split.significand) * power_of_two<Float>(-fraction_bits<Float>);
  return with_sign_of(
      x, unit * power_of_two<Float>(exponent / 2) * power_of_two<Float>(exponent - exponent / 2));
}

template <class Float>
Float split_exponent(Float x, int* exponent) {
  *exponent = x == 0 || !is_finite(x) ? 0 : Split(x).exponent + 1;
  return scale(x, -*exponent);
}

template <class Float>
Float round_half_away(Float x) {
  const Float whole = __builtin_elementwise_trunc(x);
  return magnitude(x - whole) >= Float{0.5} ? whole + with_sign_of(x, Float{1}) : whole;
}

template <class Float>
struct Division {
  Float remainder;        // Of the magnitudes.
  unsigned quotient = 0;  // Its low bits.
};

/// Long division, one bit at a time.
template <class Float>
Division<Float> divide(Float x, Float y) {
  if (!is_finite(x) || !(magnitude(y) > 0)) return {not_a_number<Float>};
  if (magnitude(x) < magnitude(y)) return {magnitude(x)};
  const Split<Float> dividend(x);
  const Split<Float> divisor(y);
  Bits<Float> rest = dividend.significand;
  unsigned quotient = 0;
  for (int exponent = dividend.exponent;; --exponent, rest <<= 1) {
    const bool fits = rest >= divisor.significand;
    rest -= fits ? divisor.significand : 0;
    quotient = 2 * quotient + (fits ? 1 : 0);
    if (exponent == divisor.exponent) break;
  }
  return {scale(static_cast<Float>(rest), divisor.exponent - fraction_bits<Float>), quotient};
}

template <class Float>
Float nearest_remainder(Float x, Float y, int* low_bits) {
  auto [remainder, quotient] = divide(x, y);
  const Float shortfall = magnitude(y) - remainder;
  if (remainder > shortfall || (remainder == shortfall && quotient % 2 != 0)) {
    remainder = -shortfall;
    ++quotient;
  }
  const int low = static_cast<int>(quotient % 8);
  *low_bits = __builtin_signbit(x) == __builtin_signbit(y) ? low : -low;
  return __builtin_signbit(x) ? -remainder : remainder;
}

template <class Float, class Target>
Float next_towards(Float x, Target y) {
  if (is_nan(x) || is_nan(y)) return not_a_number<Float>;
  if (x == y) return static_cast<Float>(y);
  if (x == 0) return with_sign_of(static_cast<Float>(y), std::numeric_limits<Float>::denorm_min());
  return std::bit_cast<Float>((x < y) == (x > 0) ? bits_of(x) + 1 : bits_of(x) - 1);
}

}  // namespace

KILN_FOR_BOTH_FLOATS(fabs, Float, (Float x), return magnitude(x))
KILN_FOR_BOTH_FLOATS(copysign, Float, (Float x, Float y), return with_sign_of(y, x))
KILN_FOR_BOTH_FLOATS(sqrt, Float, (Float x), return __builtin_elementwise_sqrt(x))
KILN_FOR_BOTH_FLOATS(fma, Float, (Float a, Float b, Float c), return fused(a, b, c))
KILN_FOR_BOTH_FLOATS(fmin, Float, (Float x, Float y), return __builtin_elementwise_minnum(x, y))
KILN_FOR_BOTH_FLOATS(fmax, Float, (Float x, Float y), return __builtin_elementwise_maxnum(x, y))
KILN_FOR_BOTH_FLOATS(fdim, Float, (Float x, Float y), return x <= y ? 0 : x - y)
KILN_FOR_BOTH_FLOATS(nextafter, Float, (Float x, Float y), return next_towards(x, y))
KILN_BUILTIN(float, kiln_nexttowardf)(float x, double y) { return next_towards(x, y); }
// What C's fpclassify calls. glibc and musl number the classes alike.
KILN_FOR_BOTH_FLOATS(__fpclassify, int, (Float x), return __builtin_fpclassify(0, 1, 4, 3, 2, x))
KILN_FOR_BOTH_FLOATS(nan, Float, (const char*), return not_a_number<Float>)

KILN_FOR_BOTH_FLOATS(floor, Float, (Float x), return __builtin_elementwise_floor(x))
KILN_FOR_BOTH_FLOATS(ceil, Float, (Float x), return __builtin_elementwise_ceil(x))
KILN_FOR_BOTH_FLOATS(trunc, Float, (Float x), return __builtin_elementwise_trunc(x))
KILN_FOR_BOTH_FLOATS(rint, Float, (Float x), return __builtin_elementwise_rint(x))
KILN_FOR_BOTH_FLOATS(nearbyint, Float, (Float x), return __builtin_elementwise_rint(x))
KILN_FOR_BOTH_FLOATS(roundeven, Float, (Float x), return __builtin_elementwise_rint(x))
KILN_FOR_BOTH_FLOATS(round, Float, (Float x), return round_half_away(x))
KILN_FOR_BOTH_FLOATS(lrint, long, (Float x), return long(__builtin_elementwise_rint(x)))
KILN_FOR_BOTH_FLOATS(llrint, std::int64_t, (Float x),
                     return std::int64_t(__builtin_elementwise_rint(x)))
KILN_FOR_BOTH_FLOATS(lround, long, (Float x), return long(round_half_away(x)))
KILN_FOR_BOTH_FLOATS(llround, std::int64_t, (Float x), return std::int64_t(round_half_away(x)))
KILN_FOR_BOTH_FLOATS(modf, Float, (Float x, Float* whole), *whole = __builtin_elementwise_trunc(x);
                     return with_sign_of(x, magnitude(x) == infinity<Float> ? 0 : x - *whole))

KILN_FOR_BOTH_FLOATS(ldexp, Float, (Float x, int n), return scale(x, n))
KILN_FOR_BOTH_FLOATS(scalbn, Float, (Float x, int n), return scale(x, n))
KILN_FOR_BOTH_FLOATS(scalbln, Float, (Float x, long n), return scale(x, n))
KILN_FOR_BOTH_FLOATS(frexp, Float, (Float x, int* exponent), return split_exponent(x, exponent))
KILN_FOR_BOTH_FLOATS(logb, Float, (Float x),
                     return x == 0         ? -infinity<Float>
                            : is_finite(x) ? Float(Split(x).exponent)
                                           : magnitude(x))
KILN_FOR_BOTH_FLOATS(ilogb, int, (Float x),
                     return x == 0 || is_nan(x) ? INT_MIN
                            : is_finite(x)      ? Split(x).exponent
                                                : INT_MAX)

KILN_FOR_BOTH_FLOATS(fmod, Float, (Float x, Float y),
                     return with_sign_of(x, divide(x, y).remainder))
KILN_FOR_BOTH_FLOATS(remquo, Float, (Float x, Float y, int* low),
                     return nearest_remainder(x, y, low))
KILN_FOR_BOTH_FLOATS(remainder, Float, (Float x, Float y), int low = 0;
                     return nearest_remainder(x, y, &low))

}  // namespace kiln::builtins
