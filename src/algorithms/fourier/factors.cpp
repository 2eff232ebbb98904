#include "algorithms/fourier/factors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "kiln/algorithms/detail/fourier/butterflies.hpp"

namespace kiln::detail::fourier {
namespace {

constexpr std::array primes{31, 29, 23, 19, 17, 13, 11, 7, 5, 3, 2};
static_assert(primes.front() == largest_radix);

bool is_prime(std::int64_t factor) { return std::ranges::count(primes, factor) > 0; }

/// Gives each prime factor, from the largest down, to the part that is least so far.
Factors dealt_out(std::int64_t length, int count) {
  Factors parts(count, 1);
  for (const int prime : primes) {
    for (; length % prime == 0; length /= prime) *std::ranges::min_element(parts) *= prime;
  }
  std::erase(parts, 1);
  std::ranges::sort(parts, std::greater{});
  return parts;
}

Factors split(std::int64_t length, int fewest, auto fits) {
  for (int count = fewest;; ++count) {
    Factors parts = dealt_out(length, count);
    if (std::ranges::all_of(parts, [&](std::int64_t part) { return fits(part) || is_prime(part); }))
      return parts;
  }
}

}  // namespace

bool is_smooth(std::int64_t length) {
  for (const int prime : primes) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

std::int64_t quick_length(std::int64_t least) {
  const auto times_power_of_two = [&](std::int64_t odd) {
    return odd * static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>((least + odd - 1) / odd));
  };
  return std::min({times_power_of_two(1), times_power_of_two(3), times_power_of_two(5)});
}

Factors radices_of(std::int64_t length, int largest) {
  return split(length, 1, [&](std::int64_t part) {
    return part <= largest && std::ranges::count(small_radices, part) > 0;
  });
}

Factors parts_of(std::int64_t length, std::int64_t longest, int fewest) {
  return split(length, fewest, [&](std::int64_t part) { return part <= longest; });
}

}  // namespace kiln::detail::fourier
