// Conversions between float and the bits of the 16-bit formats. All round to nearest even.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace kiln::detail {

/// Drops the low `count` bits, for a count from 1 to 31.
constexpr std::uint32_t shift_rounding(std::uint32_t bits, std::uint32_t count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/// What float's exponent bias has over Half's, in its place in a float.
inline constexpr std::uint32_t half_rebias = (127U - 15) << 23;

constexpr float half_to_float(std::uint32_t bits) {
  const std::uint32_t size = bits & 0x7FFF;
  const std::uint32_t wide = size < 0x0400
                                 ? std::bit_cast<std::uint32_t, float>(
                                       static_cast<float>(static_cast<int>(size)) * 0x1p-24F)
                                 : (size << 13) + (size < 0x7C00 ? half_rebias : 2 * half_rebias);
  return std::bit_cast<float>((bits & 0x8000) << 16 | wide);
}

constexpr std::uint32_t float_to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t sign = bits >> 16 & 0x8000;
  const std::uint32_t size = bits & 0x7FFF'FFFF;
  if (size > 0x7F80'0000) return sign | 0x7E00;
  const std::uint32_t exponent = size >> 23;
  if (exponent > 127 + 15) return sign | 0x7C00;
  if (exponent >= 127 - 14) return sign | shift_rounding(size - half_rebias, 13);
  if (exponent < 127 - 25) return sign;
  return sign | shift_rounding((size & 0x7F'FFFF) | 0x80'0000, 126 - exponent);
}

constexpr std::uint32_t float_to_bfloat16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits & 0x7FFF'FFFF) > 0x7F80'0000 ? bits >> 16 | 0x0040 : shift_rounding(bits, 16);
}

/// Cuts towards zero, and sets the last bit if anything was lost. Rounding that to a narrower
/// format gives what rounding `value` itself would; going by the nearest float would round twice.
template <std::floating_point Float>
constexpr float round_to_odd(Float value) {
  const auto nearest = static_cast<float>(value);
  const bool rose = nearest > value;
  const bool fell = nearest < value;
  const bool grew = value < 0 ? fell : rose;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - (grew ? 1 : 0)) |
                              (rose || fell ? 1 : 0));
}

template <std::integral Integer>
constexpr float round_to_odd(Integer value) {
  if constexpr (sizeof(Integer) <= 2) {
    return static_cast<float>(value);
  } else {
    using Unsigned = std::make_unsigned_t<Integer>;
    const auto bits = static_cast<Unsigned>(value);
    const Unsigned size = value > 0 ? bits : 0 - bits;
    const Unsigned lost = (Unsigned{1} << std::bit_width(size >> 24)) - 1;
    const auto kept = static_cast<float>((size | ((size & lost) + lost)) & ~lost);
    return value > 0 ? kept : 0 - kept;
  }
}

}  // namespace kiln::detail
