// Classification, ordered and unordered comparison, fmin and copysign with NaN, infinity and signed
// zero.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace float_nan_inf_classify {

inline float sample(std::uint32_t word) {
  switch (word & 7u) {
    case 0: return std::numeric_limits<float>::quiet_NaN();
    case 1: return std::numeric_limits<float>::infinity();
    case 2: return std::bit_cast<float>((word & 0x80000000u) | 0x7f800000u);
    case 3: return std::bit_cast<float>(word | 0x7fc00000u);
    case 4: return (word & 8u) ? -0.0f : 0.0f;
    default: return static_cast<float>(static_cast<std::int32_t>(word >> 28) - 8);
  }
}

inline std::uint32_t describe(float a, float b) {
  const bool facts[] = {
      std::isnan(a),
      std::isinf(a),
      std::isfinite(a),
      a != a,
      a < b,
      !(a >= b),
      a == b,
      a != b,
      std::isunordered(a, b),
      std::islessgreater(a, b),
      !std::isnan(a) && std::signbit(a),
      !std::isnan(b) && std::copysign(3.0f, b) < 0.0f,
      std::fmin(a, b) < -0.5f,
      std::fmax(a, b) > 0.5f,
      std::isnan(a + b),
      std::isnan(a * b),
  };
  std::uint32_t bits = 0;
  for (bool fact : facts) bits = bits * 2u + fact;
  return bits;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint64_t total = 0;
  for (std::uint32_t n = 0; n < 4; ++n)
    total = (total << 16) |
            describe(sample(data[(i + n * 64u) & 1023u]), sample(data[(i * 7u + n + 1u) & 1023u]));
  return total;
}

}  // namespace float_nan_inf_classify
