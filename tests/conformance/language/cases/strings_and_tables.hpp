// Tables of strings, a constant ring of pointers, std::string_view and <cstring>.
#pragma once

#include <cctype>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace strings_and_tables {

struct Link {
  const Link* next;
  int value;
};
extern const Link ring[3];
inline const Link ring[3] = {{&ring[2], 5}, {&ring[0], 7}, {&ring[1], 11}};

inline constexpr const char* words[] = {"kiln", "", "fires", "ordinary functions"};

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  char text[64];
  std::strncpy(text, words[i % 4], 20);
  std::strncat(text, words[data[i] % 4], 20);
  const std::size_t length = std::strlen(text);
  const char* end = std::to_chars(text + length, text + sizeof text, data[i]).ptr;
  const std::string_view view(text, end);
  std::uint32_t parsed = 0;
  std::from_chars(text + length, end, parsed);

  std::uint64_t total = view.find('n') + 3 * view.find("ir") + 5 * view.rfind('1') + parsed;
  total = total * 31 + (view < words[2]) + 2 * view.starts_with("ki") + view.substr(i % 2).size();
  total = total * 31 + (std::strcmp(words[i % 4], words[i / 4 % 4]) < 0);
  total = total * 31 + (std::strchr(words[i % 4], 'r') != nullptr);
  const int c = static_cast<int>(i % 256);
  for (const int fact :
       {std::isalnum(c), std::isalpha(c), std::isblank(c), std::iscntrl(c), std::isgraph(c),
        std::isprint(c), std::ispunct(c), std::isspace(c), std::isxdigit(c)}) {
    total = total * 2 + (fact != 0);
  }
  total = total * 31 + std::toupper(c) + 3 * std::tolower(c);
  const Link* link = ring;
  for (std::uint32_t step = 0; step < i % 7; ++step) link = link->next;
  return total * 31 + link->value;
}

}  // namespace strings_and_tables
