// More elements than an insertion sort is used for.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace std_sort_with_comparator {

using Word = std::uint32_t;

inline std::uint64_t run(Word i, const Word* data) {
  std::array<Word, 25> window{};
  for (Word k = 0; k < window.size(); ++k) window[k] = data[(i + k) % 1024];
  std::sort(window.begin(), window.end(), [](Word a, Word b) { return a > b; });
  return std::uint64_t{window[12]} << 32 | window[i % window.size()];
}

}  // namespace std_sort_with_comparator
