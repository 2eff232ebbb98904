// Murmur-style mixing, 64-bit FNV-1a and a PCG generator with bounded rejection sampling.
#pragma once

#include <bit>
#include <cstdint>

namespace hash_murmur_fnv_pcg {

inline std::uint32_t murmur(const std::uint32_t* words, std::uint32_t count, std::uint32_t hash) {
  for (std::uint32_t n = 0; n < count; ++n) {
    hash ^= std::rotl(words[n] * 0xcc9e2d51u, 15) * 0x1b873593u;
    hash = std::rotl(hash, 13) * 5u + 0xe6546b64u;
  }
  hash ^= count * 4u;
  hash = (hash ^ (hash >> 16)) * 0x85ebca6bu;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
  return hash ^ (hash >> 16);
}

inline std::uint64_t fnv1a(std::uint64_t hash, std::uint32_t word) {
  for (std::uint32_t shift = 0; shift < 32; shift += 8)
    hash = (hash ^ static_cast<std::uint8_t>(word >> shift)) * 0x100000001b3ull;
  return hash;
}

struct Pcg {
  std::uint64_t state;
  std::uint64_t stream;

  std::uint32_t next() {
    const std::uint64_t before = state;
    state = before * 6364136223846793005ull + stream;
    return std::rotr(static_cast<std::uint32_t>((before ^ (before >> 18)) >> 27),
                     static_cast<int>(before >> 59));
  }

  std::uint32_t below(std::uint32_t bound) {
    const std::uint32_t reject = (0u - bound) % bound;
    std::uint32_t value = next();
    for (std::uint32_t tries = 0; value < reject && tries < 16; ++tries) value = next();
    return value % bound;
  }
};

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint64_t hash = fnv1a(0xcbf29ce484222325ull, murmur(data + i % 1016u, i % 9u, i));
  Pcg random{hash + data[i], std::uint64_t{i} * 2u + 1u};
  for (std::uint32_t n = 0; n < 4; ++n)
    hash = fnv1a(hash, random.below(data[(i + n) & 1023u] | 1u));
  return hash;
}

}  // namespace hash_murmur_fnv_pcg
