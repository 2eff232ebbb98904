// The containers that the standard libraries keep partly out of line.
#pragma once

#include <cstdint>
#include <list>
#include <map>

namespace std_maps_and_lists {

using Word = std::uint32_t;

inline std::uint64_t run(Word i, const Word* data) {
  std::map<Word, Word> counts;
  for (Word k = 0; k < 24; ++k) {
    const Word word = data[(i + k) % 1024];
    if (word >> 8 & 3) {
      counts[word % 16] += k;
    } else {
      counts.erase(word % 16);
    }
  }
  std::list<Word> order;
  for (auto each = counts.rbegin(); each != counts.rend(); ++each) {
    order.insert(each->second % 2 == 0 ? order.begin() : order.end(), each->first + each->second);
  }
  order.reverse();
  std::uint64_t hash = 0;
  for (const Word each : order) hash = hash * 31 + each;
  return hash;
}

}  // namespace std_maps_and_lists
