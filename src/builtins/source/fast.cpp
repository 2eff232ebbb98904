// The forms that fast maths chooses on a device with a special function unit.
#include <numbers>

#include "builtins/source/builtin.hpp"
#include "builtins/source/device_operations.hpp"
#include "builtins/source/power.hpp"

namespace kiln::builtins {
namespace {

constexpr float log2_e = std::numbers::log2e_v<float>;
constexpr auto log2_10 = static_cast<float>(std::numbers::ln10 / std::numbers::ln2);
constexpr auto log10_2 = static_cast<float>(std::numbers::ln2 / std::numbers::ln10);

}  // namespace

KILN_BUILTIN(float, kiln_rcpf_fast)(float x) { return kiln_op_rcp_approx(x); }
KILN_BUILTIN(float, kiln_rsqrtf_fast)(float x) { return kiln_op_rsqrt_approx(x); }
KILN_BUILTIN(float, sqrtf_fast)(float x) { return kiln_op_sqrt_approx(x); }

KILN_BUILTIN(float, exp2f_fast)(float x) { return kiln_op_exp2_approx(x); }
KILN_BUILTIN(float, expf_fast)(float x) { return kiln_op_exp2_approx(x * log2_e); }
KILN_BUILTIN(float, exp10f_fast)(float x) { return kiln_op_exp2_approx(x * log2_10); }

KILN_BUILTIN(float, log2f_fast)(float x) { return kiln_op_log2_approx(x); }
KILN_BUILTIN(float, logf_fast)(float x) {
  return kiln_op_log2_approx(x) * std::numbers::ln2_v<float>;
}
KILN_BUILTIN(float, log10f_fast)(float x) { return kiln_op_log2_approx(x) * log10_2; }

KILN_BUILTIN(float, powf_fast)(float x, float y) {
  return signed_power(x, y, kiln_op_exp2_approx(y * kiln_op_log2_approx(magnitude(x))));
}

KILN_BUILTIN(float, sinf_fast)(float x) { return kiln_op_sin_approx(x); }
KILN_BUILTIN(float, cosf_fast)(float x) { return kiln_op_cos_approx(x); }
KILN_BUILTIN(void, sincosf_fast)(float x, float* sine, float* cosine) {
  *sine = kiln_op_sin_approx(x);
  *cosine = kiln_op_cos_approx(x);
}

KILN_BUILTIN(float, tanhf_fast)(float x) {
  const float growth = kiln_op_exp2_approx(magnitude(x) * (2 * log2_e));
  return with_sign_of(x, 1 - 2 * kiln_op_rcp_approx(growth + 1));
}

}  // namespace kiln::builtins
