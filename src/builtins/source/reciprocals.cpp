// What <kiln/kernel/maths.hpp> calls.
#include "builtins/source/builtin.hpp"
#include "builtins/source/device_operations.hpp"

namespace kiln::builtins {

KILN_FOR_BOTH_FLOATS(kiln_rsqrt, Float, (Float x), return 1 / __builtin_elementwise_sqrt(x))
KILN_BUILTIN(float, kiln_rcpf)(float x) { return 1 / x; }

// The special function unit takes subnormal numbers for zero, so these scale them out of its way.

KILN_BUILTIN(float, kiln_rsqrtf_gpu)(float x) {
  const bool subnormal = magnitude(x) < 0x1p-126F;
  const float root = kiln_op_rsqrt_approx(subnormal ? x * 0x1p24F : x);
  return subnormal ? root * 0x1p12F : root;
}

KILN_BUILTIN(float, kiln_rcpf_gpu)(float x) {
  const float scale = magnitude(x) < 1 ? 0x1p24F : 0x1p-24F;
  return kiln_op_rcp_approx(x * scale) * scale;
}

KILN_BUILTIN(double, kiln_rsqrt_gpu)(double x) {
  if (!(x > 0x1p-126 && x < 0x1p126)) return 1 / __builtin_sqrt(x);
  // One step of Halley's method triples the correct bits.
  const double guess = kiln_op_rsqrt_approx(static_cast<float>(x));
  const double error = fused(-x, guess * guess, 1.0);
  return fused(guess * error, fused(error, 0.375, 0.5), guess);
}

}  // namespace kiln::builtins
