// Functions that call each other, and write the locals of the levels above them.
#pragma once

#include <array>
#include <cstdint>

namespace recursion_mutual {

using Word = std::uint32_t;

inline Word odd(Word n, Word& steps);

inline Word even(Word n, Word& steps) {
  ++steps;
  if (n < 2) return n;
  std::array<Word, 3> own{n, 1, 2};
  const Word below = odd(n - 1, own[n % 3]);
  return below * 3 + own[0] + own[1] * own[2];
}

inline Word odd(Word n, Word& steps) {
  Word sum = n;
  for (Word k = n % 3; k < 3; ++k) sum += even(n / 2, steps);
  return sum;
}

inline std::uint64_t run(Word i, const Word* data) {
  Word steps = 0;
  const std::uint64_t value = odd(data[i] % 24, steps);
  return value << 32 | steps;
}

}  // namespace recursion_mutual
