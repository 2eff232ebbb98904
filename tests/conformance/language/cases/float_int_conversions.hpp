// Float and double rounding functions and conversions to and from signed, unsigned and 64-bit
// integers.
#pragma once

#include <cmath>
#include <cstdint>

namespace float_int_conversions {

template <class T>
inline std::uint64_t round_every_way(std::uint32_t word) {
  const T whole = static_cast<T>(static_cast<std::int16_t>(word) >> 4);
  const T value = whole + ((word & 0x10000u) ? T(0.25) : T(0.75));
  const std::int32_t parts[] = {
      static_cast<std::int32_t>(value),
      static_cast<std::int32_t>(std::floor(value)),
      static_cast<std::int32_t>(std::ceil(value)),
      static_cast<std::int32_t>(std::trunc(-value)),
      static_cast<std::int32_t>(std::round(value)),
      static_cast<std::int32_t>(std::fmod(value, T(7))),
      static_cast<std::int32_t>(std::sqrt(whole * whole + T(0.0625)) + T(0.5)),
      static_cast<std::uint8_t>(static_cast<T>(static_cast<std::uint8_t>(word >> 24)) + T(0.5)),
  };
  std::uint64_t total = 0;
  for (std::int32_t part : parts) total = total * 8209u + static_cast<std::uint32_t>(part);
  return total;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint32_t word = data[i];
  const std::uint32_t large = (word & 0xfff00000u) | 0x00080000u;
  const std::int64_t wide = (static_cast<std::int32_t>(large) >> 19) * (std::int64_t{1} << 39);

  std::uint64_t total =
      round_every_way<float>(word) * 3u + round_every_way<double>(word * 2654435761u + i);
  total = total * 4099u + (static_cast<std::uint32_t>(static_cast<float>(large)) >> 20);
  total = total * 4099u + (static_cast<std::uint32_t>(static_cast<double>(large)) >> 20);
  total = total * 4099u +
          static_cast<std::uint64_t>(static_cast<std::int64_t>(static_cast<float>(wide)) >> 40);
  total = total * 4099u +
          (static_cast<std::uint64_t>(static_cast<double>(std::uint64_t{large} << 32)) >> 52);
  return total;
}

}  // namespace float_int_conversions
