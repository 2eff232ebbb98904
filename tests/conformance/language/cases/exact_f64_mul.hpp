// The bits of one IEEE double multiplication: ties, gradual underflow, overflow, zeros and
// infinities.
#pragma once

#include <bit>
#include <cstdint>

namespace exact_f64_mul {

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

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint32_t word = data[i];
  const std::uint32_t exponent = 600u + word % 800u;
  std::uint64_t a = operand(data, i * 2u, exponent);
  std::uint64_t b = operand(data, i * 2u + 513u, 600u + (word >> 12) % 800u);
  switch (i & 15u) {
    case 0:
      a = operand(data, i, 0);
      b = operand(data, i + 2u, 1020u + (word & 63u));
      break;
    case 1:
    case 2:
      a = operand(data, i, 500);
      b = operand(data, i + 2u, 526u - word % 60u);
      break;
    case 3:
      a = operand(data, i, 1500);
      b = operand(data, i + 2u, 1568u + word % 3u);
      break;
    case 4:
      a |= 1u;
      b = (b & ~fraction_mask) | (std::uint64_t{1} << 51);
      break;
    case 5:
      a = special(word);
      b = special(word >> 8);
      break;
    case 6: a = special(word); break;
    case 7:
      a = operand(data, i, 0) | 1u;
      b = 0x3fe0000000000000ull;
      break;
    case 8:
      a |= fraction_mask;
      b = (b & ~fraction_mask) | (word & 3u);
      break;
    default: break;
  }
  return canonical_bits(std::bit_cast<double>(a) * std::bit_cast<double>(b));
}

}  // namespace exact_f64_mul
