// A large non-inlined helper reached from many call sites through several layers of wrappers.
#pragma once

#include <bit>
#include <cstdint>

namespace noinline_many_call_sites {

struct State {
  std::uint32_t lane[4];
  std::uint64_t length;
};

[[gnu::noinline]] inline std::uint32_t absorb(State& state, const std::uint32_t* data,
                                              std::uint32_t key) {
  std::uint32_t a = state.lane[0], b = state.lane[1], c = state.lane[2], d = state.lane[3];
  for (std::uint32_t round = 0; round <= (key & 1u); ++round) {
    a += data[(key + b) & 1023u];
    d = std::rotl(d ^ a, 15);
    c += d;
    b = std::rotl(b ^ c, 11);
    switch ((a >> 9) % 6u) {
      case 0: a = a * 0x2c1b3c6du + (b >> 12); break;
      case 1: b ^= c / ((d & 0xffffu) + 1u); break;
      case 2: c += static_cast<std::uint32_t>((std::uint64_t{a} * d) >> 32); break;
      case 3: d -= static_cast<std::uint32_t>(std::popcount(a ^ c)) << (b & 15u); break;
      case 4: a ^= static_cast<std::uint32_t>(static_cast<std::int32_t>(b) >> (c & 31u)); break;
      default: b = (b & c) | (~b & d); break;
    }
    a += b ^ key;
    d = std::rotl(d ^ a, 9);
    c += d;
    b = std::rotl(b ^ c, 5);
    if (a < c) {
      a += std::rotr(c, 3) ^ (d >> 7);
      c ^= b * 0x297a2d39u;
    } else {
      c += std::rotr(a, 19) ^ (b << 4);
      d += a % 8191u;
    }
    if ((d & 63u) == 0) return a ^ b;
  }
  state.lane[0] = b;
  state.lane[1] = c;
  state.lane[2] = d;
  state.lane[3] = a;
  state.lane[key & 3u] ^= key;
  state.length += (std::uint64_t{a} << 8) + 1u;
  return a + b + c + d;
}

inline std::uint32_t row(State& x, State& y, const std::uint32_t* data, std::uint32_t key) {
  key = absorb(x, data, key);
  key ^= absorb(y, data, key + 1u);
  if (key & 2u) key += absorb(x, data, key >> 1);
  return key - absorb((key & 4u) ? x : y, data, ~key);
}

inline std::uint32_t block(State& x, State& y, const std::uint32_t* data, std::uint32_t key) {
  key = row(x, y, data, key);
  key = row(y, x, data, key ^ 0x55u);
  key = row(x, x, data, key * 3u);
  return row(y, x, data, key + 9u);
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  State x{{i, 1, 2, 3}, 0};
  State y{{data[i], 5, 6, 7}, 0};
  std::uint32_t key = block(x, y, data, i);
  key = block(y, x, data, key);
  key = block(x, y, data, key + i);
  key = block(y, x, data, key ^ data[i]);
  return (x.length ^ (y.length << 16)) + key;
}

}  // namespace noinline_many_call_sites
