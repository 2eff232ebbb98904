// memcpy, overlapping memmove, memset and memcmp with run-time offsets and lengths, including zero.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace memmove_memset_dynamic_length {

static_assert(std::endian::native == std::endian::little);

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint32_t word = data[i];
  const unsigned char* source = reinterpret_cast<const unsigned char*>(data) + i * 3u;

  unsigned char buffer[37] = {};
  std::memcpy(buffer, source, 22u + (word & 15u));
  std::memmove(buffer + ((word >> 4) & 15u), buffer + ((word >> 8) & 15u), (word >> 12) % 22u);
  std::memset(buffer + ((word >> 20) & 31u), static_cast<int>(i & 255u), (word >> 25) % 7u);
  const int order = std::memcmp(buffer, source, i % 23u);

  std::uint64_t total = order < 0 ? 1u : order > 0 ? 2u : 3u;
  for (unsigned char byte : buffer) total = total * 131u + byte;
  return total;
}

}  // namespace memmove_memset_dynamic_length
