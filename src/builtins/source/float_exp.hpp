#pragma once

#include <numbers>

#include "builtins/source/builtin.hpp"

namespace kiln::builtins {

/// Adding it to a smaller number leaves the nearest integer in the low bits.
inline constexpr float float_rounder = 0x1.8p23F;

/// 2^n, from n + 127 in the low bits.
inline float from_biased(std::uint32_t biased) { return std::bit_cast<float>(biased << 23); }

/// factor * e^(high + low), for a sum between -104 and 89, and a `low` well below 1. It needs no
/// fma.
inline float exp_of_sum(float high, float low = -0.F, float factor = 1) {
  const float shifted = (high + low) * std::numbers::log2e_v<float> + float_rounder;
  const float n = shifted - float_rounder;
  // The first part of ln 2 is short, so its product with n is exact.
  const float r = (high - n * 0x1.62e4p-1F + low) - n * 0x1.7f7d1cp-20F;
  const float tail = polynomial(r, 1.F / 5040, 1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 0.5F);
  const float near_factor = (r * r * tail + r) * factor + factor;
  // Two steps reach the subnormal results, and the largest.
  const auto whole = static_cast<std::int32_t>(bits_of(shifted) - bits_of(float_rounder));
  const std::int32_t half = whole >> 1;
  return near_factor * from_biased(half + 127) * from_biased(whole - half + 127);
}

}  // namespace kiln::builtins
