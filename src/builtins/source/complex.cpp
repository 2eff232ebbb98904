// What std::complex leaves to the C library and to the compiler's run time.
#include "builtins/source/builtin.hpp"
#include "builtins/source/libclc.hpp"

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"

namespace kiln::builtins {
namespace {

/// Is passed and returned as C's _Complex is.
template <class Float>
struct Complex {
  Float real;
  Float imaginary;
};

float exponential(float x) { return __builtin_expf(x); }
double exponential(double x) { return __builtin_exp(x); }
float logarithm(float x) { return __builtin_logf(x); }
double logarithm(double x) { return __builtin_log(x); }

template <class Float>
bool is_infinite(Complex<Float> z) {
  return magnitude(z.real) == infinity<Float> || magnitude(z.imaginary) == infinity<Float>;
}

template <class Float>
bool is_lost(Complex<Float> z) {
  return z.real != z.real && z.imaginary != z.imaginary;
}

/// An infinite number as the direction that it lies in, and any other with zeros for its NaNs.
template <class Float>
Complex<Float> tamed(Complex<Float> z) {
  const auto tame = [&](Float x) {
    if (is_infinite(z)) return with_sign_of(x, Float(magnitude(x) == infinity<Float>));
    return x != x ? Float{0} : x;
  };
  return {tame(z.real), tame(z.imaginary)};
}

template <class Float>
Complex<Float> scaled(Complex<Float> z, Float factor) {
  return {z.real * factor, z.imaginary * factor};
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
  const Complex<Float> result = plain_quotient(a, b);
  if (!is_lost(result) || is_lost(a) || is_lost(b)) return result;
  if (b.real == 0 && b.imaginary == 0) return scaled(a, with_sign_of(b.real, infinity<Float>));
  if (is_infinite(a) == is_infinite(b)) return result;
  const Complex<Float> direction = plain_product(tamed(a), tamed<Float>({b.real, -b.imaginary}));
  return scaled(direction, is_infinite(a) ? infinity<Float> : 0);
}

template <class Float>
Complex<Float> square_root(Complex<Float> z) {
  if (magnitude(z.imaginary) == infinity<Float>) return {infinity<Float>, z.imaginary};
  if (z.real == 0 && z.imaginary == 0) return {0, z.imaginary};
  const Float larger =
      __builtin_elementwise_sqrt(magnitude(z.real) / 2 + ::hypot(z.real / 2, z.imaginary / 2));
  const Float smaller = magnitude(z.imaginary) / (2 * larger);
  return {z.real < 0 ? smaller : larger, with_sign_of(z.imaginary, z.real < 0 ? larger : smaller)};
}

template <class Float>
Complex<Float> exponential(Complex<Float> z) {
  const Float size = exponential(z.real);
  return {size * ::cos(z.imaginary), z.imaginary == 0 ? z.imaginary : size * ::sin(z.imaginary)};
}

template <class Float>
Complex<Float> logarithm(Complex<Float> z) {
  return {logarithm(::hypot(z.real, z.imaginary)), ::atan2(z.imaginary, z.real)};
}

template <class Float>
Complex<Float> times_i(Complex<Float> z) {
  return {-z.imaginary, z.real};
}

template <class Float>
Complex<Float> over_i(Complex<Float> z) {
  return {z.imaginary, -z.real};
}

template <class Float>
Complex<Float> hyperbolic_sine(Complex<Float> z) {
  return {::sinh(z.real) * ::cos(z.imaginary), ::cosh(z.real) * ::sin(z.imaginary)};
}

template <class Float>
Complex<Float> hyperbolic_cosine(Complex<Float> z) {
  return {::cosh(z.real) * ::cos(z.imaginary), ::sinh(z.real) * ::sin(z.imaginary)};
}

template <class Float>
Complex<Float> hyperbolic_tangent(Complex<Float> z) {
  return quotient<Float>({::tanh(z.real), ::tan(z.imaginary)},
                         {1, ::tanh(z.real) * ::tan(z.imaginary)});
}

}  // namespace

#define KILN_ARITHMETIC(name, Float, operation)                            \
  KILN_BUILTIN(Complex<Float>, name)(Float a, Float b, Float c, Float d) { \
    return operation<Float>({a, b}, {c, d});                               \
  }
KILN_ARITHMETIC(__mulsc3, float, product)
KILN_ARITHMETIC(__muldc3, double, product)
KILN_ARITHMETIC(__divdc3, double, quotient)
KILN_ARITHMETIC(__divsc3, float, quotient)

#define KILN_COMPLEX(name, ...) \
  KILN_FOR_BOTH_FLOATS(name, Complex<Float>, (Complex<Float> z), return __VA_ARGS__)
KILN_COMPLEX(csqrt, square_root(z))
KILN_COMPLEX(cexp, exponential(z))
KILN_COMPLEX(clog, logarithm(z))
KILN_COMPLEX(csinh, hyperbolic_sine(z))
KILN_COMPLEX(ccosh, hyperbolic_cosine(z))
KILN_COMPLEX(ctanh, hyperbolic_tangent(z))
KILN_COMPLEX(csin, over_i(hyperbolic_sine(times_i(z))))
KILN_COMPLEX(ccos, hyperbolic_cosine(times_i(z)))
KILN_COMPLEX(ctan, over_i(hyperbolic_tangent(times_i(z))))
KILN_FOR_BOTH_FLOATS(cabs, Float, (Complex<Float> z), return ::hypot(z.real, z.imaginary))
KILN_FOR_BOTH_FLOATS(carg, Float, (Complex<Float> z), return ::atan2(z.imaginary, z.real))
KILN_FOR_BOTH_FLOATS(cpow, Complex<Float>, (Complex<Float> z, Complex<Float> power),
                     return z.real == 0 && z.imaginary == 0
                                ? z
                                : exponential(product(power, logarithm(z))))

}  // namespace kiln::builtins
