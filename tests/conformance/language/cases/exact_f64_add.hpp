// The bits of one IEEE double addition or subtraction: ties, cancellation, subnormals, overflow and
// infinities.
#pragma once

#include <bit>
#include <cstdint>

#include "conformance/language/double_bits.hpp"

namespace exact_f64_add {

using namespace double_bits;

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint32_t word = data[i];
  const std::uint32_t exponent = 64u + word % 1900u;
  std::uint64_t a = operand(data, i * 2u, exponent);
  std::uint64_t b = operand(data, i * 2u + 513u, exponent - (word >> 26));
  switch (i & 15u) {
    case 0:
      a = operand(data, i, 0);
      b = operand(data, i + 2u, word & 1u);
      break;
    case 1:
      a = operand(data, i, 2046);
      b = operand(data, i + 2u, 2046u - (word & 1u));
      break;
    case 2: b = a ^ (word >> (word & 31u)); break;
    case 3: b = (b & sign_bit) | (std::uint64_t{exponent - 53u} << 52); break;
    case 4: b = (b & sign_bit) | (std::uint64_t{exponent - 53u} << 52) | 1u; break;
    case 5:
      a = special(word);
      b = special(word >> 8);
      break;
    case 6: a = special(word); break;
    case 7: a &= ~fraction_mask; break;
    case 8: b = a; break;
    default: break;
  }
  const double x = std::bit_cast<double>(a);
  const double y = std::bit_cast<double>(b);
  return canonical_bits((i & 16u) ? x - y : x + y);
}

}  // namespace exact_f64_add
