#include "support/code_writer.hpp"

namespace kiln {

std::string identifier(std::string_view name) {
  constexpr std::size_t longest = 48;
  std::string result;
  for (const char c : name) {
    if (result.size() == longest) break;
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    const bool digit = c >= '0' && c <= '9';
    if (letter || (digit && !result.empty())) {
      result += c;
    } else if (!result.empty() && result.back() != '_') {
      result += '_';
    }
  }
  if (result.ends_with('_')) result.pop_back();
  return result.empty() ? "unnamed" : result;
}

}  // namespace kiln
