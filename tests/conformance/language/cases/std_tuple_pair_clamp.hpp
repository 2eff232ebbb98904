// std::tuple and pair ordering, tie and bindings, and min, max and clamp returning references.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <tuple>
#include <utility>

namespace std_tuple_pair_clamp {

using Key = std::tuple<std::uint8_t, std::int32_t, std::uint64_t>;

inline Key make_key(std::uint32_t word) {
  return {static_cast<std::uint8_t>(word & 1u), static_cast<std::int32_t>(word) >> 30,
          std::uint64_t{word} << 9};
}

inline std::pair<std::uint32_t, std::int16_t> split(std::uint32_t word) {
  return {word % 3u, static_cast<std::int16_t>(word >> 12)};
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Key best = make_key(data[i]);
  auto least = split(data[i]);
  std::uint32_t a = i;
  std::uint32_t b = data[i];
  for (std::uint32_t n = 1; n < 2u + i % 5u; ++n) {
    const std::uint32_t word = data[(i + n * 17u) & 1023u];
    best = std::max(best, make_key(word));
    least = std::min(least, split(word));
    std::tie(a, b) = std::make_tuple(b, a + std::min({word, b, 0xc0000000u}));
  }
  const auto [flag, sign, wide] = best;
  const auto [low, high] = std::minmax(data[i], b);
  const std::uint32_t bounded = std::clamp(a, low, high);
  const std::int32_t level = std::clamp<std::int32_t>(least.second, -9000, 12000);
  const auto order = a % 4u <=> b % 4u;
  const std::uint32_t rank = order < 0 ? 0u : order == 0 ? 1u : 2u;
  return wide * 7u + bounded + (static_cast<std::uint64_t>(level * 8 + sign * 2 + flag) << 40) +
         least.first * 3u + rank;
}

}  // namespace std_tuple_pair_clamp
