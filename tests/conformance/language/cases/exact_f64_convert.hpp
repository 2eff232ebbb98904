// The bits of one conversion between double and float or a 32- or 64-bit integer, with ties and
// subnormals.
#pragma once

#include <bit>
#include <cstdint>

namespace exact_f64_convert {

inline constexpr std::uint64_t sign_bit = 0x8000000000000000ull;
inline constexpr std::uint64_t fraction_mask = 0x000fffffffffffffull;
inline constexpr std::uint64_t infinity_bits = 0x7ff0000000000000ull;
inline constexpr std::uint64_t nan_bits = 0x7ff8000000000000ull;

inline std::uint64_t operand(const std::uint32_t* data, std::uint32_t at, std::uint32_t exponent) {
  const std::uint64_t random = (std::uint64_t{data[at & 1023u]} << 32) | data[(at + 1u) & 1023u];
  return (random & (sign_bit | fraction_mask)) | (std::uint64_t{exponent} << 52);
}

inline std::uint64_t special(std::uint32_t word) {
  constexpr std::uint64_t values[8] = {0,
                                       1,
                                       fraction_mask,
                                       fraction_mask + 1u,
                                       0x3ff0000000000000ull,
                                       infinity_bits - 1u,
                                       infinity_bits,
                                       nan_bits};
  return values[word & 7u] | ((word & 8u) ? sign_bit : 0u);
}

inline std::uint64_t canonical_bits(double value) {
  const std::uint64_t bits = std::bit_cast<std::uint64_t>(value);
  return (bits & ~sign_bit) > infinity_bits ? nan_bits : bits;
}

inline std::uint64_t narrowed_bits(std::uint64_t source) {
  const std::uint32_t bits =
      std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(source)));
  return (bits & 0x7fffffffu) > 0x7f800000u ? 0x7fc00000u : bits;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint32_t word = data[i];
  const std::uint64_t wide = (std::uint64_t{data[(i + 1u) & 1023u]} << 32) | data[(i + 2u) & 1023u];
  const auto real = [&](std::uint32_t exponent) { return operand(data, i + 3u, exponent); };
  switch (i & 15u) {
    case 0: return canonical_bits(static_cast<double>(wide >> (word & 15u)));
    case 1:
      return canonical_bits(static_cast<double>(static_cast<std::int64_t>(wide) >> (word & 15u)));
    case 2:
      return canonical_bits(
          static_cast<double>(((wide | sign_bit) & ~std::uint64_t{0x7ff}) | 0x400u | (word & 1u)));
    case 3: return canonical_bits(static_cast<double>(word));
    case 4: return canonical_bits(static_cast<double>(static_cast<std::int32_t>(word)));
    case 5: return canonical_bits(std::bit_cast<float>(word));
    case 6:
      return canonical_bits(std::bit_cast<float>((word & 0x80000000u) |
                                                 ((word & 6u) ? word & 0x007fffffu : 0x7f800000u)));
    case 7: return narrowed_bits(real(900u + word % 240u));
    case 8: return narrowed_bits(real(870u + word % 30u));
    case 9:
      return narrowed_bits((real(1000u + word % 50u) & ~std::uint64_t{0x1fffffff}) | 0x10000000u |
                           (word >> 31));
    case 10: return narrowed_bits((word & 256u) ? special(word) : real(1149u + word % 3u));
    case 11:
      return static_cast<std::uint64_t>(
          static_cast<std::int64_t>(std::bit_cast<double>(real(1020u + word % 66u))));
    case 12:
      return static_cast<std::uint64_t>(
          std::bit_cast<double>(real(1086u - word % 16u) & ~sign_bit));
    case 13:
      return static_cast<std::uint32_t>(
          static_cast<std::int32_t>(std::bit_cast<double>(real(1020u + word % 34u))));
    case 14:
      return static_cast<std::uint32_t>(std::bit_cast<double>(real(1054u - word % 4u) & ~sign_bit));
    default:
      return canonical_bits(static_cast<double>(static_cast<std::int64_t>(wide) >> (word & 63u)));
  }
}

}  // namespace exact_f64_convert
