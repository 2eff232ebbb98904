// Word data read through unsigned char* at odd offsets, and single bytes written into a local word.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace byte_reads_unaligned {

static_assert(std::endian::native == std::endian::little);

inline std::uint32_t read_big_endian(const unsigned char* p) {
  return (std::uint32_t{p[0]} << 24) | (std::uint32_t{p[1]} << 16) | (std::uint32_t{p[2]} << 8) |
         p[3];
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const unsigned char* p =
      reinterpret_cast<const unsigned char*>(data) + (i * 3u + (data[i] & 511u));

  std::uint64_t varint = 0;
  for (std::uint32_t shift = 0; shift < 63; shift += 7) {
    const unsigned char byte = *p++;
    varint |= std::uint64_t{byte & 0x7fu} << shift;
    if (byte < 0x80) break;
  }

  std::int16_t sample;
  std::uint64_t wide;
  std::memcpy(&sample, p + 5, sizeof sample);
  std::memcpy(&wide, p + 7, sizeof wide);

  std::uint64_t patched = wide + read_big_endian(p);
  unsigned char* bytes = reinterpret_cast<unsigned char*>(&patched);
  bytes[i & 7u] = p[-1];
  bytes[(i >> 3) & 7u] ^= 0x80u;

  return patched + varint * 5u +
         static_cast<std::uint64_t>(std::int64_t{sample} * static_cast<signed char>(p[4]));
}

}  // namespace byte_reads_unaligned
