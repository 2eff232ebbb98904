// The functions that kiln takes from libclc. OpenCL C mangles names as C++ does, so declaring them
// at global scope, where no <cmath> has made them C functions, is enough.
#pragma once

#define KILN_FROM_LIBCLC(name) \
  float name(float);           \
  double name(double)

KILN_FROM_LIBCLC(acos);
KILN_FROM_LIBCLC(acosh);
KILN_FROM_LIBCLC(asin);
KILN_FROM_LIBCLC(asinh);
KILN_FROM_LIBCLC(atan);
KILN_FROM_LIBCLC(atanh);
KILN_FROM_LIBCLC(cbrt);
KILN_FROM_LIBCLC(cos);
KILN_FROM_LIBCLC(erf);
KILN_FROM_LIBCLC(erfc);
KILN_FROM_LIBCLC(exp10);
KILN_FROM_LIBCLC(exp2);
KILN_FROM_LIBCLC(expm1);
KILN_FROM_LIBCLC(lgamma);
KILN_FROM_LIBCLC(log10);
KILN_FROM_LIBCLC(log1p);
KILN_FROM_LIBCLC(log2);
KILN_FROM_LIBCLC(sin);
KILN_FROM_LIBCLC(sinpi);
KILN_FROM_LIBCLC(tan);
KILN_FROM_LIBCLC(tanh);
float atan2(float, float);
double atan2(double, double);
