#pragma once

#include <numbers>

#include "builtins/source/builtin.hpp"

namespace kiln::builtins {

/// Adding it to a smaller number leaves the nearest integer in the low bits.
inline constexpr float float_rounder = 0x1.8p23F;

/// 2^n, from n + 127 in the low bits.
inline float from_biased(std::uint32_t biased) { return std::bit_cast<float>(biased << 23); }

/// x * 2^n, from n + float_rounder. Two steps reach the subnormal results, and the largest.
inline float times_power_of_two(float x, float shifted) {
  const auto whole = static_cast<std::int32_t>(bits_of(shifted) - bits_of(float_rounder));
  const std::int32_t half = whole >> 1;
  return x * from_biased(half + 127) * from_biased(whole - half + 127);
}

/// factor * e^(high + low) as a number near `factor`, and the power of two that it is to be
/// multiplied by. `low` is well below 1. It needs no fma.
struct NearExp {
  NearExp(float high, float low, float factor)
      : shifted((high + low) * std::numbers::log2e_v<float> + float_rounder) {
    const float n = shifted - float_rounder;
    // The first part of ln 2 is short, so its product with n is exact.
    const float r = (high - n * 0x1.62e4p-1F + low) - n * 0x1.7f7d1cp-20F;
    const float tail = polynomial(r, 1.F / 5040, 1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 0.5F);
    near_factor = (r * r * tail + r) * factor + factor;
  }

  float shifted;  ///< The power's exponent plus float_rounder.
  float near_factor;
};

/// The same as one number, for a sum between -104 and 89.
inline float exp_of_sum(float high, float low = -0.F, float factor = 1) {
  const NearExp parts(high, low, factor);
  return times_power_of_two(parts.near_factor, parts.shifted);
}

}  // namespace kiln::builtins
