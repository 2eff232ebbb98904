// Polynomial sum loops that optimisers replace with closed forms in 33- and 65-bit integers.
#pragma once

#include <cstdint>

namespace loop_closed_form_sums {

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint32_t count = data[i] % 200u;
  const std::uint32_t base = data[(i + 1u) & 1023u];

  std::uint32_t triangle = 0;
  for (std::uint32_t n = 0; n < count; ++n) triangle += n;

  std::uint32_t squares = 0;
  for (std::uint32_t n = 0; n < count; ++n) squares += (base + n) * (base + n);

  const std::uint64_t wide_count = (std::uint64_t{base} * 150u) >> 32;
  std::uint64_t position = i;
  std::uint64_t velocity = std::uint64_t{base} << 20;
  std::uint64_t acceleration = data[i];
  for (std::uint64_t n = 0; n < wide_count; ++n) {
    position += velocity;
    velocity += acceleration;
    acceleration += 0x123456789ull;
  }
  return position ^ ((std::uint64_t{squares} << 32) | triangle);
}

}  // namespace loop_closed_form_sums
