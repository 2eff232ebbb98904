// Functions that stay out of line and take or return structs in each of the host's ways.
#pragma once

#include <cstdint>

namespace calls_by_value {

struct Floats {
  float x, y, z;
};
struct Odd {
  std::uint8_t bytes[3];
};
struct Large {
  std::uint32_t words[40];
};

[[gnu::noinline]] inline Floats rotate(Floats f) { return {f.y, f.z, f.x + 1}; }
[[gnu::noinline]] inline Odd bump(Odd odd, bool first) {
  ++odd.bytes[first ? 0 : 2];
  return odd;
}
[[gnu::noinline]] inline Large scribble(Large own, std::uint32_t at) {
  for (std::uint32_t n = at % 40; n < 40; n += 3) own.words[n] ^= at;
  return own;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Large large{};
  for (std::uint32_t n = 0; n < 40; ++n) large.words[n] = data[(i + n) & 1023];
  const Large changed = scribble(scribble(large, i), data[i]);
  const Floats f = rotate(rotate({static_cast<float>(i), 2, static_cast<float>(data[i] % 99)}));
  const Odd odd = bump(bump({{std::uint8_t(i), 1, std::uint8_t(data[i])}}, i % 2 == 0), true);
  return large.words[i % 40] + std::uint64_t{changed.words[i % 40]} * 3 + odd.bytes[i % 3] +
         static_cast<std::uint64_t>(f.x * 7 + f.y * 3 + f.z);
}

}  // namespace calls_by_value
