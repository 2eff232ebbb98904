// The files in this folder are NAME_gpu forms, for a device with a fast fma and a special function
// unit. Each has a short path for ordinary arguments, and leaves the rest to a function apart.
//
// Their polynomials are fitted for the least greatest error in the result. The leading coefficients
// for doubles have 21 bits, and the others are fitted to make up for that. An instruction of
// NVIDIA's can hold such a number, where any other double costs two moves.
#pragma once

#include "builtins/source/builtin.hpp"
#include "builtins/source/device_operations.hpp"

namespace kiln::builtins {

/// The polynomial with these coefficients, highest power first, with one rounding for each step.
template <class Float, class... Rest>
Float fused_polynomial(Float x, Float first, Rest... rest) {
  ((first = fused(first, x, rest)), ...);
  return first;
}

/// The sign, the exponent and 20 bits of the fraction. A device keeps it in a register of its own.
inline std::uint32_t high_word(double x) { return static_cast<std::uint32_t>(bits_of(x) >> 32); }
inline std::uint32_t low_word(double x) { return static_cast<std::uint32_t>(bits_of(x)); }

inline double from_words(std::uint32_t high, std::uint32_t low) {
  return std::bit_cast<double>(std::uint64_t{high} << 32 | low);
}

/// 1 / x within an ulp, for a magnitude between 2^-125 and 2^125.
inline float reciprocal(float x) { return kiln_op_rcp_approx(x); }
inline double reciprocal(double x) {
  // 1 / x = guess * (1 + error + error^2 + ...)
  const double guess = reciprocal(static_cast<float>(x));
  const double error = fused(-x, guess, 1.0);
  return fused(guess, fused(error, error, error), guess);
}

}  // namespace kiln::builtins
