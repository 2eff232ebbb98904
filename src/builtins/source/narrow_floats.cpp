// What <kiln/kernel/half.hpp> calls.
#include "kiln/detail/narrow_floats.hpp"

#include "builtins/source/builtin.hpp"
#include "builtins/source/device_operations.hpp"

namespace kiln::builtins {

using std::uint32_t;

KILN_BUILTIN(float, kiln_half_to_float)(uint32_t bits) { return detail::half_to_float(bits); }
KILN_BUILTIN(uint32_t, kiln_float_to_half)(float x) { return detail::float_to_half(x); }
KILN_BUILTIN(uint32_t, kiln_float_to_bfloat16)(float x) { return detail::float_to_bfloat16(x); }

KILN_BUILTIN(float, kiln_half_to_float_f16)(uint32_t bits) { return kiln_op_half_to_float(bits); }
KILN_BUILTIN(uint32_t, kiln_float_to_half_f16)(float x) { return kiln_op_float_to_half(x); }
KILN_BUILTIN(uint32_t, kiln_float_to_bfloat16_bf16)(float x) {
  return kiln_op_float_to_bfloat16(x);
}

}  // namespace kiln::builtins
