// The files in this folder are kernel code. Each KILN_BUILTIN stands for the C function of its
// name.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#define KILN_BUILTIN(Result, name) extern "C" Result kiln_builtin_##name

// Defines NAMEf and NAME, with `Float` as their type.
#define KILN_FOR_BOTH_FLOATS(name, Result, parameters, ...) \
  namespace for_float {                                     \
  using Float = float;                                      \
  KILN_BUILTIN(Result, name##f) parameters { __VA_ARGS__; } \
  }                                                         \
  namespace for_double {                                    \
  using Float = double;                                     \
  KILN_BUILTIN(Result, name) parameters { __VA_ARGS__; }    \
  }

namespace kiln::builtins {

template <class Float>
using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

template <class Float>
constexpr Float infinity = std::numeric_limits<Float>::infinity();
template <class Float>
constexpr Float not_a_number = std::numeric_limits<Float>::quiet_NaN();

template <class Float>
Bits<Float> bits_of(Float x) {
  return std::bit_cast<Bits<Float>>(x);
}

template <class Float>
constexpr Float epsilon = std::numeric_limits<Float>::epsilon();

// Each is one operation of the IR.
template <class Float>
Float magnitude(Float x) {
  return __builtin_elementwise_abs(x);
}
template <class Float>
Float with_sign_of(Float sign, Float x) {
  return __builtin_elementwise_copysign(x, sign);
}
template <class Float>
Float fused(Float a, Float b, Float c) {
  return __builtin_elementwise_fma(a, b, c);
}

template <class Float>
Float square_root(Float x) {
  return __builtin_elementwise_sqrt(x);
}

template <class Float>
constexpr int fraction_bits = std::numeric_limits<Float>::digits - 1;
template <class Float>
constexpr int bias = std::numeric_limits<Float>::max_exponent - 1;

template <class Float>
bool is_nan(Float x) {
  return __builtin_isunordered(x, x);
}

template <class Float>
bool is_finite(Float x) {
  return magnitude(x) < infinity<Float>;
}

template <class Float>
Float power_of_two(int n) {
  return std::bit_cast<Float>(Bits<Float>(n + bias<Float>) << fraction_bits<Float>);
}

template <class Float>
bool is_whole(Float x) {
  return __builtin_elementwise_trunc(x) == x;
}

template <class Float>
Float clamp(Float x, Float low, Float high) {
  return __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x, low), high);
}

/// The polynomial with these coefficients, highest power first.
template <class Float, class... Rest>
Float polynomial(Float x, Float first, Rest... rest) {
  ((first = first * x + rest), ...);
  return first;
}

}  // namespace kiln::builtins
