// Range algorithms, std::bitset, random engines and the numeric algorithms.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <numeric>
#include <random>

namespace std_ranges_bitset {

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::array<std::uint32_t, 12> values{};
  std::minstd_rand random(data[i]);
  std::uniform_int_distribution<std::uint32_t> draw(0, 99);
  std::ranges::generate(values, [&] { return draw(random); });
  values[0] = static_cast<std::uint32_t>(std::uniform_real_distribution<float>()(random) * 64);
  std::ranges::make_heap(values);
  std::ranges::pop_heap(values);
  std::ranges::next_permutation(values);
  std::ranges::reverse(values.begin(), values.begin() + i % 12);
  std::partial_sum(values.begin(), values.end(), values.begin());

  std::bitset<130> bits(data[i]);
  bits <<= i % 130;
  bits.flip(values[0]);
  return bits.count() + 3 * bits.test(i % 130) + 5 * std::gcd(data[i], i) +
         std::uint64_t{7} * std::midpoint(values[3], data[i]) + values[i % 12];
}

}  // namespace std_ranges_bitset
