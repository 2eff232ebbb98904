// Integers of 3 to 200 bits, with the operations that depend on the width.
#pragma once

#include <algorithm>
#include <cstdint>

namespace odd_width_integers {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbit-int-extension"

template <int width>
std::uint64_t mix(std::uint64_t x, std::uint64_t y) {
  using Unsigned = unsigned _BitInt(width);
  using Signed = _BitInt(width);
  const auto a = static_cast<Unsigned>(static_cast<Unsigned>(x) * static_cast<Unsigned>(x ^ y));
  const auto b = static_cast<Unsigned>(static_cast<Unsigned>(y) | Unsigned{1});
  const auto count = static_cast<int>(y % width);
  Unsigned total = a - b + (a << count) + (a >> count) + a / b + a % b;
  total += static_cast<Unsigned>(static_cast<Signed>(a) >> count);
  total +=
      static_cast<Unsigned>(static_cast<Signed>(a) / static_cast<Signed>(b >> 1 | Unsigned{2}));
  const std::uint64_t counts =
      __builtin_clzg(b) + 3 * __builtin_ctzg(a, width) + 7 * __builtin_popcountg(a);
  return static_cast<std::uint64_t>(static_cast<Signed>(total)) + counts +
         static_cast<std::uint64_t>(total >> (width / 2)) * 3 +
         (static_cast<Signed>(a) < static_cast<Signed>(b));
}

#pragma clang diagnostic pop

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint64_t x = std::uint64_t{data[i]} << 32 | data[(i + 1) & 1023];
  const std::uint64_t y = std::uint64_t{data[(i + 2) & 1023]} << 32 | data[(i + 3) & 1023];
  constexpr int widest = std::min(200, __BITINT_MAXWIDTH__);  // Emscripten has 128 bits.
  return mix<3>(x, y) + 3 * mix<24>(x, y) + 5 * mix<33>(x, y) + 7 * mix<65>(x, y) +
         11 * mix<widest>(x, y);
}

}  // namespace odd_width_integers
