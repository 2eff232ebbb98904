// erf, erfc and tanh for float. libclc's have a branch and a division for each of several ranges,
// and the threads of a warp then take them all. Each polynomial here is fitted for the least
// greatest error in the result.
#include <numbers>

#include "builtins/source/device_operations.hpp"
#include "builtins/source/float_exp.hpp"
#include "builtins/source/functions.hpp"

extern "C" float kiln_bounded_expf(float x);

namespace kiln::builtins {

KILN_BUILTIN(float, erff)(float x) {
  const float excess = polynomial(x * x, 7.84234653e-05F, -0.000800680369F, 0.00518796314F,
                                  -0.0268536434F, 0.112835824F, -0.37612626F, 0.128379166F);
  // A shader may take the product in the second form for zero, if it is subnormal.
  const float near =
      magnitude(x) < 0x1p-120F ? x * (2 * std::numbers::inv_sqrtpi_v<float>) : excess * x + x;
  // Past 4 the result is 1.
  const float log_of_erfc =
      polynomial(clamp(magnitude(x), 1.F, 4.F) - 1, 0.000152096924F, -0.001701448F, 0.00972628407F,
                 -0.0414058715F, -0.843141973F, -2.63896465F, -1.84960556F);
  const float far = with_sign_of(x, 1 - kiln_bounded_expf(log_of_erfc));
  return magnitude(x) >= 1 ? far : near;
}

KILN_BUILTIN(float, erfcf)(float x) {
  const float a = clamp(magnitude(x), 0.F, 10.1F);  // Past that the result is 0.
  // (1 + 2a) e^(a^2) erfc a is nearly constant, as Shepherd and Laframboise noted.
  const float u = a * rcp(a + 2);
  const float scaled =
      polynomial(u, -0.205353171F, 0.6091488F, -0.420207947F, -0.0846609026F, -0.444735378F,
                 0.544008911F, 1.67063653F, -3.28379059F, 1.74324238F, 1.F);
  const auto head = std::bit_cast<float>(bits_of(a) & 0xFFFF'F000);  // Its square is exact.
  const float result = exp_of_sum(-head * head, (head - a) * (head + a), scaled / (2 * a + 1));
  return is_nan(x) ? x : x < 0 ? 2 - result : result;
}

static float plain_tanh(float x) {
  const float a = magnitude(x);
  const float square = a * a;
  const float tail = polynomial(square, -0.000358611229F, 0.00230192975F, -0.00794689357F,
                                0.0214871988F, -0.0538799912F, 0.133323476F, -0.333332956F);
  const float near = tail * square * a + a;
  // Past 10 the result is 1.
  const float far = 1 - 2 * rcp(kiln_bounded_expf(2 * clamp(a, 1.F, 10.F)) + 1);
  return with_sign_of(x, a >= 1 ? far : near);
}

KILN_BUILTIN(float, tanhf)(float x) { return plain_tanh(x); }
KILN_BUILTIN(float, tanhf_shader)(float x) { return plain_tanh(x); }

/// Little of the power's error reaches the result, so the special function unit's is good enough.
KILN_BUILTIN(float, tanhf_gpu)(float x) {
  const float a = magnitude(x);
  const float square = a * a;
  const float tail = polynomial(square, 0.0156123873F, -0.0522116584F, 0.13313114F, -0.333325974F);
  const float near = tail * square * a + a;
  const float growth = kiln_op_exp2_approx(a * (2 * std::numbers::log2e_v<float>));
  return with_sign_of(x, a >= 0.6F ? 1 - 2 * kiln_op_rcp_approx(growth + 1) : near);
}

}  // namespace kiln::builtins
