// Operands whose quotient or root is as near to the middle between two floats as any can be.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>

namespace kiln::testing {

/// Visits `(a, b)` for a divisor that is a whole number with all the digits of a `Float`.
template <class Float>
void for_each_hard_quotient(std::uint64_t divisor, auto visit) {
  constexpr int digits = std::numeric_limits<Float>::digits;
  constexpr std::uint64_t one = 1;
  const int zeros = __builtin_ctzll(divisor);
  const std::uint64_t odd = divisor >> zeros;
  std::uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  // A middle is an odd number with one digit more. Its product with the divisor is to be just off a
  // number that has all its last digits zero.
  for (const int miss : {-3, -1, 1, 3}) {
    for (const int shift : {digits, digits + 1}) {
      const std::uint64_t middle = (miss * inverse & ((one << (digits + 1)) - 1)) | one << digits;
      const __uint128_t product = __uint128_t{middle} * divisor + (one << (shift - 1));
      visit(static_cast<Float>(static_cast<std::uint64_t>(product >> shift)),
            static_cast<Float>(divisor));
    }
  }
}

/// Visits `(a, b)` whose quotient is in the middle between two subnormal numbers, or just beside
/// it.
template <class Float>
void for_each_subnormal_tie(int count, auto visit) {
  using Limits = std::numeric_limits<Float>;
  constexpr std::uint64_t end = std::uint64_t{1} << Limits::digits;
  std::mt19937_64 random;
  for (int step = 0; step < count; ++step) {
    const auto divisor = static_cast<Float>(step % 2 == 0 ? step + 3 : end - random() % (end / 2));
    const auto below = static_cast<Float>(random() % end >> (1 + step % Limits::digits));
    const Float a = std::ldexp((below + Float{0.5}) * divisor, Limits::min_exponent);
    const Float b = std::ldexp(step % 3 == 0 ? -divisor : divisor, Limits::digits);
    visit(a, b);
    visit(std::nextafter(a, Float{0}), b);
    visit(-std::nextafter(a, Float{1}), b);
  }
}

/// Visits numbers that are within `reach` of the square of such a middle, in units of its last
/// digit.
template <class Float>
void for_each_hard_root(int reach, auto visit) {
  constexpr int digits = std::numeric_limits<Float>::digits;
  constexpr std::uint64_t one = 1;
  for (int miss = 1 - reach / 8 * 8; miss <= reach; miss += 8) {
    std::uint64_t root = 1;  // Of the miss, modulo ever higher powers of two.
    for (int bit = 3; bit < digits + 2; ++bit) {
      if (((root * root - miss) >> bit & 1) != 0) root += one << (bit - 1);
    }
    for (const std::uint64_t low : {root, 0 - root}) {
      const std::uint64_t middle = (low & ((one << digits) - 1)) | one << digits;
      visit(static_cast<Float>(static_cast<long double>(middle) * middle));
    }
  }
}

}  // namespace kiln::testing
