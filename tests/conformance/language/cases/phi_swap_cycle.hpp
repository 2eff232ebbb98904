// Loop variables that swap or rotate each iteration, and old values that stay live after the loop.
#pragma once

#include <cstdint>
#include <utility>

namespace phi_swap_cycle {

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint32_t a = data[i];
  std::uint32_t b = data[(i + 1u) & 1023u];
  std::uint32_t x = i;
  std::uint32_t y = a >> 4;
  std::uint32_t z = b >> 9;
  std::uint32_t sum = 0;
  const std::uint32_t steps = a % 11u;
  for (std::uint32_t n = 0; n < steps; ++n) {
    sum = sum * 7u + (a - b) + (x ^ (y >> 1));
    std::swap(a, b);
    x = std::exchange(y, std::exchange(z, x));
  }

  std::uint64_t older = a;
  std::uint64_t newer = (std::uint64_t{b} << 20) | 1u;
  std::uint32_t current = b;
  std::uint32_t previous = 0;
  std::uint32_t budget = 1u + (i & 15u);
  do {
    previous = current;
    current = current * 5u + 1u;
    older = std::exchange(newer, older + newer);
  } while ((previous & 0x300u) != 0 && --budget != 0);

  return older ^ (newer << 7) ^ (std::uint64_t{sum + previous * 3u} << 32) ^
         (current + x + 2u * y + 4u * z);
}

}  // namespace phi_swap_cycle
