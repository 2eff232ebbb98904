// How one builtin calls another. The call is resolved when a kernel is linked, so it gets the form
// that suits the device.
#pragma once

#define KILN_CALL_UNARY(name)                                   \
  inline float name(float x) { return __builtin_##name##f(x); } \
  inline double name(double x) { return __builtin_##name(x); }
#define KILN_CALL_BINARY(name)                                              \
  inline float name(float x, float y) { return __builtin_##name##f(x, y); } \
  inline double name(double x, double y) { return __builtin_##name(x, y); }

extern "C" float kiln_rcpf(float x);

namespace kiln::builtins {

KILN_CALL_UNARY(exp)
KILN_CALL_UNARY(log)
KILN_CALL_UNARY(log1p)
KILN_CALL_UNARY(sin)
KILN_CALL_UNARY(cos)
KILN_CALL_UNARY(tan)
KILN_CALL_UNARY(sinh)
KILN_CALL_UNARY(cosh)
KILN_CALL_UNARY(asinh)
KILN_CALL_BINARY(atan2)
KILN_CALL_BINARY(hypot)

inline float rcp(float x) { return kiln_rcpf(x); }

}  // namespace kiln::builtins
