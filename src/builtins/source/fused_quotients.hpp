// Correctly rounded quotients and roots from a guess and a few `fma`, after Markstein, "Computation
// of elementary functions on the IBM RISC System/6000 processor". No step may overflow or
// underflow.
#pragma once

#include "builtins/source/builtin.hpp"

namespace kiln::builtins {

/// a / b. `guess` is 1 / b within 3 ulp for a float, and to 19 bits for a double.
template <class Float>
Float fused_quotient(Float a, Float b, Float guess) {
  if constexpr (sizeof(Float) == 8) {
    const Float error = fused(-b, guess, 1.);
    guess = fused(guess, fused(error, error, error), guess);
  }
  // Newton's step falls short by the error's square. That matters only if b is just below a power
  // of two, where 1 / b is just above the middle between two numbers, and must be rounded up.
  constexpr Float shortfall = sizeof(Float) == 4 ? 0x1p-42F : 0x1p-104;
  const Float inverse = fused(guess, fused(-b, guess, Float{1}) + shortfall, guess);
  const Float rough = a * inverse;
  return with_sign_of(rough, fused(fused(-b, rough, a), inverse, rough));  // A zero loses its sign.
}

/// The root of a positive x, from such a guess at its reciprocal.
template <class Float>
Float fused_root(Float x, Float guess) {
  if constexpr (sizeof(Float) == 8) {
    const Float error = fused(-x * guess, guess, 1.);
    guess = fused(guess * error, fused(error, 0.375, 0.5), guess);
  }
  const Float rough = x * guess;
  const Float half_guess = guess / 2;
  const Float error = fused(-rough, half_guess, Float{0.5});
  const Float root = fused(rough, error, rough);
  return fused(fused(-root, root, x), fused(half_guess, error, half_guess), root);
}

}  // namespace kiln::builtins
