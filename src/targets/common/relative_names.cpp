#include "targets/common/relative_names.hpp"

namespace kiln::targets {
namespace {

constexpr std::size_t most_digits = 6;
constexpr int modulus = 1'000'000;

std::string renumbered(std::string_view code, bool is_relative) {
  std::string result;
  int latest = 0;
  while (!code.empty()) {
    result += code.front();
    code.remove_prefix(1);
    if (result.back() != 'v') continue;
    const auto digits = code.substr(0, code.find_first_not_of("0123456789"));
    if (digits.empty() || digits.size() > most_digits || (digits[0] == '0' && digits != "0"))
      continue;
    int number = 0;
    for (const char digit : digits) number = 10 * number + (digit - '0');
    const int other = (latest - number + modulus) % modulus;
    if (result.ends_with("let v") || result.ends_with("var v"))
      latest = is_relative ? other : number;
    result += std::to_string(other);
    code.remove_prefix(digits.size());
  }
  return result;
}

}  // namespace

std::string with_relative_names(std::string_view code) { return renumbered(code, false); }
std::string with_absolute_names(std::string_view code) { return renumbered(code, true); }

}  // namespace kiln::targets
