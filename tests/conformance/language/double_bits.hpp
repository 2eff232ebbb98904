// Operands and results for the cases that compare the bits of doubles.
#pragma once

#include <bit>
#include <cstdint>

namespace double_bits {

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

}  // namespace double_bits
