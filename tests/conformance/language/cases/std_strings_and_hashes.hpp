// Strings that outgrow their own bytes, as keys of a hash table.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

namespace std_strings_and_hashes {

using Word = std::uint32_t;

inline std::uint64_t run(Word i, const Word* data) {
  std::unordered_map<std::string, Word> seen;
  std::string text = "index " + std::to_string(i);
  std::uint64_t hash = 0;
  for (Word k = 0; k < 8; ++k) {
    text += std::to_string(data[(i + k) % 1024] % 1000);
    hash = hash * 31 + ++seen[text.substr(text.size() - 1)];
  }
  text.insert(2, "--");
  return hash * 31 + text.find('7') % 64 + static_cast<Word>(text.back()) + seen.size();
}

}  // namespace std_strings_and_hashes
