// Functions that grow or shrink exponentially. libclc's for float take subnormal numbers for zero.
#include "builtins/source/device_operations.hpp"
#include "builtins/source/double_word.hpp"
#include "builtins/source/float_exp.hpp"
#include "builtins/source/power.hpp"

namespace kiln::builtins {
namespace {

constexpr double inverse_odd_factorial(int k) { return inverse_factorial(2 * k + 1); }

/// `x` is not negative.
template <class Float>
Float power(Float x, Float y) {
  if (x > 0 && x < infinity<Float>) return wide_exp(wide_log(x) * y);
  if (is_nan(x) || is_nan(y)) return not_a_number<Float>;
  return (x == 0) == (y < 0) ? infinity<Float> : 0;
}

template <class Float>
Float hyperbolic_cosine(Float x) {
  const auto half = wide_exp<Float>({magnitude(x)}, 0.5);
  return half + Float{0.25} / half;
}

/// `x` is not negative.
template <class Float>
Float hyperbolic_sine(Float x) {
  if (x < 1) return x * x * series<inverse_odd_factorial, 1, sizeof(Float) + 1>(x * x) * x + x;
  const auto half = wide_exp<Float>({x}, 0.5);
  return half - Float{0.25} / half;
}

}  // namespace

KILN_BUILTIN(float, exp2f)(float x) { return wide_exp(wide_ln_2<float> * x); }

/// WGSL promises too little of exp2 for the next form.
KILN_BUILTIN(float, exp2f_shader)(float x) {
  const float power = clamp(x, -150.F, 128.F);  // Beyond these it is 0 or infinite.
  const float shifted = power + float_rounder;
  const float r = power - (shifted - float_rounder);
  // Taylor's series, for |r| <= 1/2.
  const float near_one =
      polynomial(r, 1.52527338e-5F, 1.54035304e-4F, 1.33335581e-3F, 9.61812911e-3F, 5.55041087e-2F,
                 0.240226507F, 0.693147181F, 1.F);
  return is_nan(x) ? x : times_power_of_two(near_one, shifted);
}

KILN_BUILTIN(float, exp2f_gpu)(float x) {
  const bool subnormal = x < -126;
  const float power = kiln_op_exp2_approx(subnormal ? x + 64 : x);
  return subnormal ? power * 0x1p-64F : power;
}

KILN_BUILTIN(float, exp10f)(float x) {
  return wide_exp(double_word<float>(std::numbers::ln10, 0) * x);
}

KILN_FOR_BOTH_FLOATS(pow, Float, (Float x, Float y),
                     return signed_power(x, y, power(magnitude(x), y)))

// libclc's for double read outside a table when given a NaN or a huge number.
KILN_FOR_BOTH_FLOATS(cosh, Float, (Float x), return hyperbolic_cosine(x))
KILN_FOR_BOTH_FLOATS(sinh, Float, (Float x), return with_sign_of(x, hyperbolic_sine(magnitude(x))))

}  // namespace kiln::builtins
