// Compile-time tables of words, signed bytes and padded structs, indexed at run time.
#pragma once

#include <array>
#include <cstdint>

namespace constexpr_lookup_tables {

inline constexpr auto crc_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t n = 0; n < 256; ++n) {
    std::uint32_t value = n;
    for (int bit = 0; bit < 8; ++bit) value = (value >> 1) ^ ((value & 1u) ? 0xedb88320u : 0u);
    table[n] = value;
  }
  return table;
}();

struct Unit {
  std::uint8_t shift;
  std::uint64_t factor;
  std::int16_t offset;
};

inline constexpr Unit units[] = {
    {0, 1, -273}, {3, 1000000000000ull, 32}, {17, 0xffffffff00000001ull, -1}};

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  static constexpr std::int8_t stencil[3][3] = {{-1, 0, 1}, {-128, 5, 127}, {-7, 2, 9}};
  const std::uint16_t primes[] = {2, 3, 251, 257, 32771, 65521, 7};

  std::uint32_t crc = ~i;
  std::int32_t response = 0;
  for (std::uint32_t shift = 0; shift < 32; shift += 8) {
    crc = crc_table[(crc ^ (data[i] >> shift)) & 255u] ^ (crc >> 8);
    response += stencil[crc % 3u][(crc >> 8) % 3u] * primes[crc % 7u];
  }
  const Unit& unit = units[data[i] % 3u];
  return (crc >> unit.shift) * unit.factor +
         static_cast<std::uint64_t>(std::int64_t{response} + unit.offset);
}

}  // namespace constexpr_lookup_tables
