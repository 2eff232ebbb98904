#pragma once

#include "builtins/source/builtin.hpp"

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"

namespace kiln::builtins {

/// Is passed and returned as C's _Complex is.
template <class Float>
struct Complex {
  Float real;
  Float imaginary;
};

template <class Float>
Complex<Float> scaled(Complex<Float> z, Float factor) {
  return {z.real * factor, z.imaginary * factor};
}

template <class Float>
Float larger_part(Complex<Float> z) {
  return __builtin_elementwise_maxnum(magnitude(z.real), magnitude(z.imaginary));
}

}  // namespace kiln::builtins
