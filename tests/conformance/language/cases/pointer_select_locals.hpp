// Loads and stores through pointers chosen at run time among locals, and ping-pong buffers.
#pragma once

#include <cstdint>
#include <utility>

namespace pointer_select_locals {

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint32_t low = i;
  std::uint32_t middle = 1;
  std::uint32_t high = 2;
  std::uint32_t first[5];
  std::uint32_t second[5] = {};
  for (std::uint32_t n = 0; n < 5; ++n) first[n] = data[(i + n) & 1023u];

  std::uint32_t* from = first;
  std::uint32_t* to = second;
  std::uint32_t* last = nullptr;
  for (std::uint32_t pass = 0; pass < data[i] % 6u; ++pass) {
    for (std::uint32_t n = 0; n < 5; ++n) to[n] = from[n] * 3u + (from[(n + 1u) % 5u] >> 2);
    std::uint32_t& bucket = to[0] < 0x50000000u ? low : to[0] < 0xa0000000u ? middle : high;
    bucket += to[pass];
    if (last != nullptr) *last ^= bucket >> 3;
    last = (to[1] & 4u) ? &bucket : &to[pass];
    std::swap(from, to);
  }
  const std::uint32_t tail = last != nullptr ? *last : 77u;
  return (std::uint64_t{low + middle * 3u + high * 5u + tail} << 32) |
         (from[i % 5u] ^ (first[2] + second[3] * 7u));
}

}  // namespace pointer_select_locals
