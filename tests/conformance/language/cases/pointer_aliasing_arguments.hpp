// Reference and pointer arguments that sometimes name the same object or overlapping ranges.
#pragma once

#include <cstdint>

namespace pointer_aliasing_arguments {

[[gnu::noinline]] inline std::uint32_t update(std::uint32_t& a, std::uint32_t& b,
                                              const std::uint32_t& step) {
  a += step;
  b ^= a >> 3;
  a = a * 3u + step;
  return a + b;
}

[[gnu::noinline]] inline void add_scaled(std::uint32_t* out, const std::uint32_t* in,
                                         std::uint32_t count) {
  for (std::uint32_t n = 0; n < count; ++n) out[n] += in[n] * 5u;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint32_t cells[10];
  for (std::uint32_t n = 0; n < 10; ++n) cells[n] = data[(i + n) & 1023u];

  std::uint32_t lone = i;
  std::uint64_t total = update(lone, lone, lone);
  total = total * 97u + update(cells[i % 3u], cells[(i / 3u) % 3u], cells[(i / 9u) % 3u]);
  total = total * 97u + update(lone, cells[4], data[i]);
  add_scaled(cells + (data[i] & 3u), cells + ((data[i] >> 2) & 3u), 3u + i % 5u);
  for (std::uint32_t cell : cells) total = total * 97u + cell;
  return total + lone;
}

}  // namespace pointer_aliasing_arguments
