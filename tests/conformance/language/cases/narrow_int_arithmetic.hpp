// 8- and 16-bit wrap-around, promotion, sign extension, division, shifts and comparisons.
#pragma once

#include <cstdint>

namespace narrow_int_arithmetic {

[[gnu::noinline]] inline std::uint8_t blend(std::uint8_t a, std::uint8_t b, std::uint8_t alpha) {
  return static_cast<std::uint8_t>((a * alpha + b * (255 - alpha) + 127) / 255);
}

[[gnu::noinline]] inline std::int16_t scale(std::int16_t sample, std::int8_t gain) {
  return static_cast<std::int16_t>((sample * gain) >> 5);
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint32_t word = data[i];
  std::uint8_t u8 = static_cast<std::uint8_t>(word);
  std::int8_t s8 = static_cast<std::int8_t>(word >> 8);
  std::uint16_t u16 = static_cast<std::uint16_t>(word >> 16);
  std::int16_t s16 = static_cast<std::int16_t>(word >> 11);
  std::uint32_t order = 0;
  const std::uint8_t stop = static_cast<std::uint8_t>(250u + i % 12u);
  for (std::uint8_t n = 249; n != stop; ++n) {
    const std::uint32_t next = data[(i + n) & 1023u];
    u8 = blend(static_cast<std::uint8_t>(u8 + n), static_cast<std::uint8_t>(next),
               static_cast<std::uint8_t>(next >> 8));
    s8 = static_cast<std::int8_t>(
        s8 / (static_cast<std::int8_t>(next >> 28) - 8 + ((next >> 31) != 0)) - u8);
    u16 = static_cast<std::uint16_t>(((u16 << 3) | (u16 >> 13)) + u16 % (u8 | 1));
    s16 = static_cast<std::int16_t>(scale(s16, s8) + (s8 >> (n & 7)) - u16);
    order = order * 8u + (s8 < u8 - 128) * 4u + (s16 < s8) * 2u +
            (static_cast<std::uint16_t>(s16) > u16);
  }
  const std::uint64_t packed = (std::uint64_t{u16} << 48) | (std::uint64_t{u8} << 40) | order;
  return packed + static_cast<std::uint64_t>(std::int64_t{s16} * 256 + s8);
}

}  // namespace narrow_int_arithmetic
