// What <kiln/kernel/half.hpp> calls, and what the front end does for _Float16.
#include "kiln/detail/narrow_floats.hpp"

#include "builtins/source/builtin.hpp"
#include "builtins/source/device_operations.hpp"

extern "C" std::uint32_t kiln_float_to_half(float x);

namespace kiln::builtins {

using std::uint32_t;

KILN_BUILTIN(float, kiln_half_to_float)(uint32_t bits) { return detail::half_to_float(bits); }
KILN_BUILTIN(uint32_t, kiln_float_to_half)(float x) { return detail::float_to_half(x); }
KILN_BUILTIN(uint32_t, kiln_float_to_bfloat16)(float x) { return detail::float_to_bfloat16(x); }

KILN_BUILTIN(uint32_t, kiln_double_to_half)(double x) {
  return kiln_float_to_half(detail::round_to_odd(x));
}

KILN_BUILTIN(float, kiln_half_to_float_f16)(uint32_t bits) { return kiln_op_half_to_float(bits); }
KILN_BUILTIN(uint32_t, kiln_float_to_half_f16)(float x) { return kiln_op_float_to_half(x); }
KILN_BUILTIN(uint32_t, kiln_float_to_bfloat16_bf16)(float x) {
  return kiln_op_float_to_bfloat16(x);
}

}  // namespace kiln::builtins
