// <random>, whose real distributions pass through long double.
#pragma once

#include <cstdint>
#include <random>

namespace std_random_engines {

using Word = std::uint32_t;

inline std::uint64_t run(Word i, const Word* data) {
  std::minstd_rand engine(data[i]);
  const auto real = std::uniform_real_distribution<float>(0, 1024)(engine);
  const auto exact = std::generate_canonical<double, 53>(engine);
  const auto whole = std::uniform_int_distribution<Word>(0, i)(engine);
  return static_cast<std::uint64_t>(exact * 0x1p30) << 32 | (static_cast<Word>(real) + whole);
}

}  // namespace std_random_engines
