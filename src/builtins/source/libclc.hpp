// The functions that kiln takes from libclc. OpenCL C mangles names as C++ does, so declaring them
// at global scope, where no <cmath> has made them C functions, is enough.
#pragma once

#define KILN_LIBCLC_UNARY(apply)                                                               \
  apply(acos) apply(acosh) apply(asin) apply(asinh) apply(atan) apply(atanh) apply(cbrt)       \
      apply(cos) apply(cosh) apply(erf) apply(erfc) apply(expm1) apply(lgamma) apply(log10)    \
          apply(log1p) apply(log2) apply(sin) apply(sinh) apply(tan) apply(tanh) apply(tgamma) \
              apply(exp2) apply(exp10)
#define KILN_LIBCLC_BINARY(apply) apply(atan2) apply(hypot) apply(pow)

#define KILN_DECLARE_UNARY(name) \
  float name(float);             \
  double name(double);
#define KILN_DECLARE_BINARY(name) \
  float name(float, float);       \
  double name(double, double);

KILN_LIBCLC_UNARY(KILN_DECLARE_UNARY)
KILN_LIBCLC_BINARY(KILN_DECLARE_BINARY)
double exp(double);
double log(double);
