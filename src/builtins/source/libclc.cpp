// The builtins for which libclc's function serves.
#include "builtins/source/libclc.hpp"

#include "builtins/source/builtin.hpp"

#define KILN_FORWARD(Float, builtin, name) \
  KILN_BUILTIN(Float, builtin)(Float x) { return ::name(x); }
#define KILN_FORWARD_BOTH(name) KILN_FORWARD(float, name##f, name) KILN_FORWARD(double, name, name)
// libclc's double form of these turns -0 into +0.
#define KILN_FORWARD_KEEPING_ZERO(name) \
  KILN_BUILTIN(double, name)(double x) { return x == 0 ? x : ::name(x); }

namespace kiln::builtins {

KILN_FORWARD_BOTH(acos)
KILN_FORWARD_BOTH(acosh)
KILN_FORWARD_BOTH(asinh)
KILN_FORWARD_BOTH(atanh)
KILN_FORWARD_BOTH(log10)
KILN_FORWARD_BOTH(log1p)
KILN_FORWARD_BOTH(log2)
KILN_FOR_BOTH_FLOATS(atan2, Float, (Float y, Float x), return ::atan2(y, x))

KILN_FORWARD(float, asinf, asin)
KILN_FORWARD(float, atanf, atan)
KILN_FORWARD(float, expm1f, expm1)
KILN_FORWARD(float, tanf, tan)

KILN_FORWARD(double, cbrt, cbrt)
KILN_FORWARD(double, erfc, erfc)
KILN_FORWARD(double, exp10, exp10)
KILN_FORWARD(double, exp2, exp2)
KILN_FORWARD(double, tanh, tanh)

KILN_FORWARD_KEEPING_ZERO(asin)
KILN_FORWARD_KEEPING_ZERO(atan)
KILN_FORWARD_KEEPING_ZERO(erf)
KILN_FORWARD_KEEPING_ZERO(expm1)
KILN_FORWARD_KEEPING_ZERO(tan)

}  // namespace kiln::builtins
