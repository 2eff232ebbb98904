// sin and cos for the arguments that kernels have. libclc's reduction is exact for any, but long.
#include <numbers>

#include "builtins/source/builtin.hpp"
#include "builtins/source/functions.hpp"
#include "builtins/source/libclc.hpp"

namespace kiln::builtins {
namespace {

/// Below it, pi / 2 in three parts is exact enough.
template <class Float>
constexpr Float largest_near_angle = sizeof(Float) == 4 ? 0x1p15F : 0x1p30F;

template <class Float>
[[gnu::noinline, gnu::cold]] Float far_sine(Float x) {
  return ::sin(x);
}
template <class Float>
[[gnu::noinline, gnu::cold]] Float far_cosine(Float x) {
  return ::cos(x);
}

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

double near_sine(double x, std::uint32_t quarters) {
  constexpr double rounder = 0x1.8p52;
  const double shifted = x * (2 * std::numbers::inv_pi) + rounder;
  const double n = shifted - rounder;
  const double r = fused(n, 0x1.f1976b7ed8fbcp-110,
                         fused(n, -0x1.1a62633145c07p-54, fused(n, -0x1.921fb54442d18p+0, x)));
  const double square = r * r;
  // The tails of the two series, by Chebyshev's fit.
  const double sine =
      polynomial(square, 0x1.5e0a4fc16be59p-33, -0x1.ae6008d114485p-26, 0x1.71de37946ed6dp-19,
                 -0x1.a01a019e820aep-13, 0x1.1111111110babp-7, -0x1.5555555555555p-3) *
          square * r +
      r;
  const double cosine =
      polynomial(square, -0x1.907cd8ff5ede7p-37, 0x1.1eeb67d026ec6p-29, -0x1.27e4fa16cc2d1p-22,
                 0x1.a01a019f4ddfdp-16, -0x1.6c16c16c16963p-10, 0x1.5555555555555p-5, -0.5, 1.);
  const std::uint32_t quadrant = static_cast<std::uint32_t>(bits_of(shifted)) + quarters;
  return std::bit_cast<double>(bits_of(quadrant % 2 == 0 ? sine : cosine) ^
                               (std::uint64_t{quadrant / 2} << 63));
}

template <class Float>
Float any_sine(Float x) {
  if (!(magnitude(x) < largest_near_angle<Float>)) return far_sine(x);
  return x == 0 ? x : near_sine(x, 0);
}

template <class Float>
Float any_cosine(Float x) {
  return magnitude(x) < largest_near_angle<Float> ? near_sine(x, 1) : far_cosine(x);
}

}  // namespace

KILN_FOR_BOTH_FLOATS(sin, Float, (Float x), return any_sine(x))
KILN_FOR_BOTH_FLOATS(cos, Float, (Float x), return any_cosine(x))

KILN_FOR_BOTH_FLOATS(sincos, void, (Float x, Float* sine, Float* cosine), *sine = sin(x);
                     *cosine = cos(x))

}  // namespace kiln::builtins
