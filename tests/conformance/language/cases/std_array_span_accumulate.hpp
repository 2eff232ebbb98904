// std::array by value, std::span slices of local and input memory, std::accumulate and friends.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>

namespace std_array_span_accumulate {

inline std::uint64_t checksum(std::span<const std::uint32_t> values) {
  return std::accumulate(values.begin(), values.end(), std::uint64_t{values.size()},
                         [](std::uint64_t sum, std::uint32_t value) { return sum * 131u + value; });
}

inline std::array<std::uint32_t, 6> running_totals(std::array<std::uint32_t, 6> values) {
  std::partial_sum(values.begin(), values.end(), values.begin());
  return values;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::span<const std::uint32_t> all(data, 1024);
  const auto window = all.subspan(i % 1012u, 12);

  std::array<std::uint32_t, 6> local;
  std::iota(local.begin(), local.end(), i);
  std::copy_n(window.begin(), data[i] % 7u, local.begin());
  const auto totals = running_totals(local);

  const std::uint32_t dot =
      std::inner_product(totals.begin(), totals.end(), window.last<6>().begin(), std::uint32_t{0});
  const std::uint64_t sum = std::accumulate(window.begin(), window.end(), std::uint64_t{0});
  return checksum(window.first(i % 13u)) + 3u * checksum(std::span(totals).subspan(i % 7u)) +
         (sum << 20) + dot + (local == totals);
}

}  // namespace std_array_span_accumulate
