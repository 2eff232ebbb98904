// The products and quotients of complex numbers, which a compiler leaves to its run time.
#include "builtins/source/complex.hpp"

namespace kiln::builtins {
namespace {

template <class Float>
bool is_infinite(Complex<Float> z) {
  return magnitude(z.real) == infinity<Float> || magnitude(z.imaginary) == infinity<Float>;
}

template <class Float>
bool is_lost(Complex<Float> z) {
  return is_nan(z.real) && is_nan(z.imaginary);
}

/// An infinite number as the direction that it lies in, and any other with zeros for its NaNs.
template <class Float>
Complex<Float> tamed(Complex<Float> z) {
  const auto tame = [&](Float x) {
    if (is_infinite(z)) return with_sign_of(x, Float(magnitude(x) == infinity<Float>));
    return is_nan(x) ? Float{0} : x;
  };
  return {tame(z.real), tame(z.imaginary)};
}

template <class Float>
Complex<Float> plain_product(Complex<Float> a, Complex<Float> b) {
#pragma clang fp contract(off)
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

/// As C's Annex G asks, a product with an infinite factor is infinite and not NaN.
template <class Float>
Complex<Float> product(Complex<Float> a, Complex<Float> b) {
  const Complex<Float> result = plain_product(a, b);
  if (!is_lost(result) || (!is_infinite(a) && !is_infinite(b))) return result;
  return scaled(plain_product(tamed(a), tamed(b)), infinity<Float>);
}

/// Smith's method, which keeps the intermediate values in range.
template <class Float>
Complex<Float> plain_quotient(Complex<Float> a, Complex<Float> b) {
#pragma clang fp contract(off)
  if (magnitude(b.real) < magnitude(b.imaginary)) {
    a = {a.imaginary, -a.real};
    b = {b.imaginary, -b.real};
  }
  const Float ratio = b.imaginary / b.real;
  const Float divisor = b.imaginary * ratio + b.real;
  return {(a.imaginary * ratio + a.real) / divisor, (a.imaginary - a.real * ratio) / divisor};
}

template <class Float>
Complex<Float> quotient(Complex<Float> a, Complex<Float> b) {
  // Near either end of the range, even Smith's sums overflow or lose digits.
  const Float largest = __builtin_elementwise_maxnum(larger_part(a), larger_part(b));
  const Float scale = largest > std::numeric_limits<Float>::max() / 2 ? Float{0.5}
                      : largest < 1                                   ? 1 / epsilon<Float>
                                                                      : 1;
  const Complex<Float> result = plain_quotient(scaled(a, scale), scaled(b, scale));
  if (!is_lost(result) || is_lost(a) || is_lost(b)) return result;
  if (b.real == 0 && b.imaginary == 0) return scaled(a, with_sign_of(b.real, infinity<Float>));
  if (is_infinite(a) == is_infinite(b)) return result;
  const Complex<Float> direction = plain_product(tamed(a), tamed<Float>({b.real, -b.imaginary}));
  return scaled(direction, is_infinite(a) ? infinity<Float> : 0);
}

}  // namespace

KILN_BUILTIN(Complex<float>, __mulsc3)(float a, float b, float c, float d) {
  return product<float>({a, b}, {c, d});
}

KILN_BUILTIN(Complex<double>, __muldc3)(double a, double b, double c, double d) {
  return product<double>({a, b}, {c, d});
}

KILN_BUILTIN(Complex<float>, __divsc3)(float a, float b, float c, float d) {
  return quotient<float>({a, b}, {c, d});
}

KILN_BUILTIN(Complex<double>, __divdc3)(double a, double b, double c, double d) {
  return quotient<double>({a, b}, {c, d});
}

}  // namespace kiln::builtins
