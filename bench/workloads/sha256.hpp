// SHA-256, as FIPS 180-4 defines it.
#pragma once

#include <array>
#include <cstdint>

#include "../peer.hpp"

namespace bench {

using Message = std::array<std::uint8_t, 64>;
using Digest = std::array<std::uint32_t, 8>;
using Schedule = std::array<std::uint32_t, 64>;

BENCH_SHARED inline std::uint32_t rotated(std::uint32_t x, int by) {
  return (x >> by) | (x << (32 - by));
}

/// A block is the first 16 words of `w`. Left to itself, nvcc keeps the loops, and `w` in memory.
BENCH_SHARED inline void compress(Digest& state, Schedule w) {
  constexpr Schedule k{0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1,
                       0x923f82a4, 0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3,
                       0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
                       0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
                       0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147,
                       0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
                       0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
                       0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
                       0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
                       0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208,
                       0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
#pragma unroll
  for (int t = 16; t < 64; ++t) {
    const std::uint32_t s0 = rotated(w[t - 15], 7) ^ rotated(w[t - 15], 18) ^ (w[t - 15] >> 3);
    const std::uint32_t s1 = rotated(w[t - 2], 17) ^ rotated(w[t - 2], 19) ^ (w[t - 2] >> 10);
    w[t] = w[t - 16] + s0 + w[t - 7] + s1;
  }
  Digest v = state;
#pragma unroll
  for (int t = 0; t < 64; ++t) {
    const auto [a, b, c, d, e, f, g, h] = v;
    const std::uint32_t t1 =
        h + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + ((e & f) ^ (~e & g)) + k[t] + w[t];
    const std::uint32_t t2 =
        (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    v = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (int word = 0; word < 8; ++word) state[word] += v[word];
}

BENCH_SHARED inline Digest digest_of(const Message& message) {
  Digest state{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
               0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  Schedule block{};
  for (int word = 0; word < 16; ++word) {
    for (int byte = 0; byte < 4; ++byte) block[word] = block[word] << 8 | message[4 * word + byte];
  }
  compress(state, block);
  Schedule padding{0x80000000};
  padding[15] = 8 * sizeof(Message);
  compress(state, padding);
  return state;
}

namespace peer {
void sha256(int n, const Message* messages, Digest* digests);
}  // namespace peer

}  // namespace bench
