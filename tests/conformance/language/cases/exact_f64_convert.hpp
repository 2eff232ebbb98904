// The bits of one conversion between double and float or a 32- or 64-bit integer, with ties and
// subnormals.
#pragma once

#include <bit>
#include <cstdint>

#include "conformance/language/double_bits.hpp"

namespace exact_f64_convert {

using namespace double_bits;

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
