#include "builtins/source/builtin.hpp"
#include "builtins/source/libclc.hpp"

#define KILN_FORWARD_UNARY(name) KILN_FOR_BOTH_FLOATS(name, Float, (Float x), return ::name(x))
#define KILN_FORWARD_BINARY(name) \
  KILN_FOR_BOTH_FLOATS(name, Float, (Float x, Float y), return ::name(x, y))

namespace kiln::builtins {

KILN_LIBCLC_UNARY(KILN_FORWARD_UNARY)
KILN_LIBCLC_BINARY(KILN_FORWARD_BINARY)

KILN_BUILTIN(double, exp)(double x) { return ::exp(x); }
KILN_BUILTIN(double, log)(double x) { return ::log(x); }

KILN_FOR_BOTH_FLOATS(sincos, void, (Float x, Float* sine, Float* cosine), *sine = ::sin(x);
                     *cosine = ::cos(x))

}  // namespace kiln::builtins
