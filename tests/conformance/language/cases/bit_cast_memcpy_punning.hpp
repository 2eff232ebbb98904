// std::bit_cast and memcpy between integers, floats, arrays and structs of the same size.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace bit_cast_memcpy_punning {

static_assert(std::endian::native == std::endian::little);

struct Header {
  std::uint8_t version;
  std::int8_t delta;
  std::uint16_t length;
  std::uint32_t id;
};
static_assert(sizeof(Header) == 8);

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint64_t raw;
  std::memcpy(&raw, data + i % 1023u, sizeof raw);

  Header header = std::bit_cast<Header>(raw);
  header.length = static_cast<std::uint16_t>(header.length + header.delta);
  header.id ^= header.version;

  auto halves = std::bit_cast<std::array<std::uint16_t, 4>>(header);
  halves[i & 3u] = static_cast<std::uint16_t>(halves[(i >> 2) & 3u] + i);

  const float unit = std::bit_cast<float>(0x3f800000u | (data[i] >> 9));
  const float pair[2] = {unit, -unit};
  std::uint64_t pair_bits;
  std::memcpy(&pair_bits, pair, sizeof pair_bits);

  const double wide = std::bit_cast<double>(0x4000000000000000ull | (raw >> 12));
  std::uint32_t words[2];
  std::memcpy(words, &wide, sizeof words);

  return std::bit_cast<std::uint64_t>(halves) + pair_bits * 3u + words[(i >> 4) & 1u];
}

}  // namespace bit_cast_memcpy_punning
