// libclc's tgamma is exp(lgamma), which loses most of its digits, and its lgamma does the same for
// negative arguments.
#include "builtins/source/double_word.hpp"
#include "builtins/source/libclc.hpp"

namespace kiln::builtins {
namespace {

/// factor * e^exponent.
template <class Float>
struct Gamma {
  DoubleWord<Float> exponent;
  Float factor;
};

/// From here on, seven terms of Stirling's series give all the digits of a double.
constexpr int stirling_start = 12;

template <class Float>
DoubleWord<Float> log_gamma_by_stirling(DoubleWord<Float> x) {
  constexpr auto half_log_of_two_pi =
      double_word<Float>(0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55);
  const Float inverse = 1 / x.high;
  const Float sum =
      inverse * polynomial(inverse * inverse, Float(1.0 / 156), Float(-691.0 / 360360),
                           Float(1.0 / 1188), Float(-1.0 / 1680), Float(1.0 / 1260),
                           Float(-1.0 / 360), Float(1.0 / 12));
  return (x + Float{-0.5}) * (wide_log(x.high) + x.low * inverse) + -x + (half_log_of_two_pi + sum);
}

/// For a finite x that is neither tiny nor a pole.
template <class Float>
Gamma<Float> gamma(Float x) {
  // Gamma(z) = Gamma(z + 1) / z.
  DoubleWord<Float> z{magnitude(x)};
  DoubleWord<Float> product{1};
  for (; z.high < stirling_start; z = z + Float{1}) product = product * z;
  const DoubleWord<Float> exponent = log_gamma_by_stirling(z);
  const Float divisor = product.high + product.low;
  if (x > 0) return {exponent, 1 / divisor};
  // Gamma(x) Gamma(-x) = -pi / (x sin(pi x)).
  return {-exponent, std::numbers::pi_v<Float> * divisor / (-x * ::sinpi(x))};
}

/// Whether Gamma(x) is 1 / x, once rounded.
template <class Float>
bool is_tiny(Float x) {
  return magnitude(x) < epsilon<Float> / 4;
}

template <class Float>
Float true_gamma(Float x) {
  if (is_tiny(x)) return 1 / x;
  if (is_nan(x) || (x < 0 && is_whole(x))) return not_a_number<Float>;
  if (x > 200) return infinity<Float>;
  const auto [exponent, factor] = gamma(x);
  return wide_exp(exponent, factor);
}

template <class Float>
Float log_gamma(Float x) {
  if (x > 0 && !is_tiny(x)) return ::lgamma(x);
  if (is_nan(x)) return x;
  if (is_whole(x)) return infinity<Float>;
  if (is_tiny(x)) return -wide_log(magnitude(x)).high;
  const auto [exponent, factor] = gamma(x);
  return (exponent + wide_log(magnitude(factor))).high;
}

}  // namespace

KILN_FOR_BOTH_FLOATS(tgamma, Float, (Float x), return true_gamma(x))
KILN_FOR_BOTH_FLOATS(lgamma, Float, (Float x), return log_gamma(x))

}  // namespace kiln::builtins
