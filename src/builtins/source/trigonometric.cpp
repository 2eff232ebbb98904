// sinf and cosf for the arguments that kernels have. libclc's reduction is exact for any, but long.
#include <numbers>

#include "builtins/source/builtin.hpp"
#include "builtins/source/functions.hpp"
#include "builtins/source/libclc.hpp"

namespace kiln::builtins {
namespace {

/// Below it, pi / 2 in three parts is exact enough.
constexpr float largest_near_angle = 0x1p15F;

[[gnu::noinline, gnu::cold]] float far_sine(float x) { return ::sin(x); }
[[gnu::noinline, gnu::cold]] float far_cosine(float x) { return ::cos(x); }

/// sin(x + quarters * pi / 2).
float near_sine(float x, std::uint32_t quarters) {
  // Adding it rounds a small number to a whole one, and leaves that in the low bits.
  constexpr float rounder = 0x1.8p23F;
  const float shifted = fused(x, 2 * std::numbers::inv_pi_v<float>, rounder);
  const float n = shifted - rounder;
  const float r =
      fused(n, 0x1.ee59dap-50F, fused(n, 0x1.777a5cp-25F, fused(n, -0x1.921fb6p+0F, x)));
  const float square = r * r;
  const float sine =
      polynomial(square, 1.F / 362880, -1.F / 5040, 1.F / 120, -1.F / 6) * square * r + r;
  const float cosine =
      polynomial(square, -1.F / 3628800, 1.F / 40320, -1.F / 720, 1.F / 24, -0.5F, 1.F);
  const std::uint32_t quadrant = bits_of(shifted) + quarters;
  return std::bit_cast<float>(bits_of(quadrant % 2 == 0 ? sine : cosine) ^ (quadrant / 2 << 31));
}

}  // namespace

KILN_BUILTIN(float, sinf)(float x) {
  if (!(magnitude(x) < largest_near_angle)) return far_sine(x);
  return x == 0 ? x : near_sine(x, 0);
}

KILN_BUILTIN(float, cosf)(float x) {
  return magnitude(x) < largest_near_angle ? near_sine(x, 1) : far_cosine(x);
}

KILN_FOR_BOTH_FLOATS(sincos, void, (Float x, Float* sine, Float* cosine), *sine = sin(x);
                     *cosine = cos(x))

}  // namespace kiln::builtins
