// Operands that find the faults in emulated arithmetic, as bits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>

namespace kiln::testing {

class AwkwardNumbers {
 public:
  /// Runs of equal bits make the carries and ties that random bits hardly ever do.
  std::uint64_t integer(unsigned width) {
    std::uint64_t bits = below(3) == 0 ? random_() : 0;
    for (unsigned runs = below(4); runs > 0; --runs) bits ^= ~std::uint64_t{0} << below(64);
    if (below(3) == 0) bits >>= below(64);
    return width == 64 ? bits : bits >> (32 * below(2)) & 0xFFFF'FFFF;
  }

  /// A float or a double. It is often close to the last one, or at an end of the range.
  std::uint64_t floating(unsigned width) {
    const unsigned fraction = width == 64 ? 52 : 23;
    const int top = width == 64 ? 2047 : 255;
    const int exponent = exponent_up_to(top);
    if (below(4) != 0) last_fraction_ = below(8) == 0 ? 0 : integer(64);
    const std::uint64_t sign = below(2);
    return sign << (width - 1) | std::uint64_t(last_exponent_ = exponent) << fraction |
           ((last_fraction_ + below(2)) & ((std::uint64_t{1} << fraction) - 1));
  }

 private:
  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  int within(int reach) { return static_cast<int>(below(2 * reach + 1)) - reach; }

  int exponent_up_to(int top) {
    const int choices[] = {last_exponent_ + within(1),
                           last_exponent_ + within(60),
                           top / 2 + within(3),
                           top / 2 + within(66),
                           top / 4 + within(30),
                           within(30),
                           top + within(3),
                           static_cast<int>(below(top))};
    return std::clamp(choices[below(8)], 0, top);
  }

  std::mt19937_64 random_{7};
  int last_exponent_ = 0;
  std::uint64_t last_fraction_ = 0;
};

}  // namespace kiln::testing
