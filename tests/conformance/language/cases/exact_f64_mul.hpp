// The bits of one IEEE double multiplication: ties, gradual underflow, overflow, zeros and
// infinities.
#pragma once

#include <bit>
#include <cstdint>

#include "conformance/language/double_bits.hpp"

namespace exact_f64_mul {

using namespace double_bits;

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
