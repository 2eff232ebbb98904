// Operations that only some devices have. Each is the IR's of that name, and belongs only in the
// forms of a builtin that builtins::Options choose.
#pragma once

#include <cstdint>

extern "C" {
float kiln_op_rcp_approx(float x);
float kiln_op_sqrt_approx(float x);
float kiln_op_rsqrt_approx(float x);
float kiln_op_exp2_approx(float x);
float kiln_op_log2_approx(float x);
float kiln_op_sin_approx(float x);
float kiln_op_cos_approx(float x);
float kiln_op_half_to_float(std::uint32_t bits);
std::uint32_t kiln_op_float_to_half(float x);
std::uint32_t kiln_op_float_to_bfloat16(float x);
}
