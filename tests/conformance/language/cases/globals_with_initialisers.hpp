// Globals and statics that are constant in fact, though their values come from code run at
// start-up.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace globals_with_initialisers {

const float root_two = std::sqrt(2.F);
const double twice_root_two = 2.0 * root_two;
inline const double root_three = std::sqrt(3.0);
static int never_written[] = {3, 1, 4, 1, 5};
static std::array<short, 3> never_written_either{9, -2, 6};

const std::array<float, 64> sines = [] {
  std::array<float, 64> table{};
  for (std::size_t n = 0; n < table.size(); ++n) table[n] = std::sin(0.1F * static_cast<float>(n));
  return table;
}();

struct Named {
  const char* name;
  double weight;
};
const Named named[] = {{"one", std::exp(1.0)}, {"three", std::cbrt(3.0)}};

template <int n>
struct Power {
  static inline const double value = std::pow(1.1, n);
};

inline float logarithm_of_ten() {
  static const float value = std::log(5 * root_two * root_two);
  return value;
}

/// kilnc has its own machine's C library, whose last bits may not be another platform's.
#if defined(__aarch64__) || defined(_WIN32)
constexpr int unsure_bits = 10;
#else
constexpr int unsure_bits = 0;
#endif
inline std::uint64_t bits(float x) { return std::bit_cast<std::uint32_t>(x) >> unsure_bits; }
inline std::uint64_t bits(double x) { return std::bit_cast<std::uint64_t>(x) >> unsure_bits; }

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint64_t total =
      std::bit_cast<std::uint32_t>(root_two) + std::bit_cast<std::uint64_t>(twice_root_two);
  total = total * 31 + never_written[i % 5] + never_written_either[data[i] % 3];
  total = total * 31 + bits(sines[data[i] % 64]);
  total = total * 31 + named[i % 2].name[i % 3] + bits(named[i % 2].weight);
  total = total * 31 + bits(Power<7>::value + root_three);
  return total * 31 + bits(logarithm_of_ten());
}

}  // namespace globals_with_initialisers
