// 64-bit division for devices that have only 32-bit integers.
#include <algorithm>

#include "builtins/source/builtin.hpp"

namespace kiln::builtins {
namespace {

using std::uint32_t;
using std::uint64_t;

struct Division {
  uint64_t quotient;
  uint64_t remainder;
};

/// The leading 32 bits of a number other than zero.
uint32_t top_word(uint64_t x) { return static_cast<uint32_t>(x << __builtin_clzll(x) >> 32); }

[[gnu::noinline]] Division divide(uint64_t dividend, uint64_t divisor) {
  if ((dividend | divisor) >> 32 == 0 || divisor == 0) {
    const auto narrow = static_cast<uint32_t>(dividend);
    const uint32_t quotient = narrow / std::max(static_cast<uint32_t>(divisor), 1U);
    return {quotient, narrow - quotient * static_cast<uint32_t>(divisor)};
  }
  // Each iteration takes off a multiple that is never too large, and gains at least 13 bits.
  const uint32_t rounded_up = (top_word(divisor) >> 16) + 1;
  Division result{0, dividend};
  while (result.remainder >= divisor) {
    const int gap = __builtin_clzll(divisor) - __builtin_clzll(result.remainder);
    const uint64_t estimate = top_word(result.remainder) / rounded_up;
    const uint64_t part = std::max<uint64_t>(estimate << 47 >> (63 - gap), 1);
    result = {result.quotient + part, result.remainder - part * divisor};
  }
  return result;
}

uint64_t negated_if_top_set(uint64_t sign, uint64_t x) { return sign >> 63 != 0 ? 0 - x : x; }

Division divide_magnitudes(uint64_t a, uint64_t b) {
  return divide(negated_if_top_set(a, a), negated_if_top_set(b, b));
}

}  // namespace

KILN_BUILTIN(uint64_t, kiln_udiv)(uint64_t a, uint64_t b) { return divide(a, b).quotient; }
KILN_BUILTIN(uint64_t, kiln_urem)(uint64_t a, uint64_t b) { return divide(a, b).remainder; }

KILN_BUILTIN(uint64_t, kiln_sdiv)(uint64_t a, uint64_t b) {
  return negated_if_top_set(a ^ b, divide_magnitudes(a, b).quotient);
}

KILN_BUILTIN(uint64_t, kiln_srem)(uint64_t a, uint64_t b) {
  return negated_if_top_set(a, divide_magnitudes(a, b).remainder);
}

KILN_BUILTIN(uint64_t, kiln_umul_high)(uint64_t a, uint64_t b) {
  const auto product = [](uint64_t x, uint64_t y) { return (x & 0xFFFF'FFFF) * (y & 0xFFFF'FFFF); };
  const uint64_t first = product(a >> 32, b) + (product(a, b) >> 32);
  const uint64_t second = product(a, b >> 32) + (first & 0xFFFF'FFFF);
  return product(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
}

}  // namespace kiln::builtins
