// What libc++ has compiled already, and so leaves out of a program's own code.
#pragma once

#include <charconv>
#include <memory>
#include <string>
#include <unordered_map>

// NOLINTBEGIN(misc-definitions-in-headers, bugprone-std-*, readability-inconsistent-*)
template class std::basic_string<char>;
template std::string std::operator+(const char*, const std::string&);

_LIBCPP_BEGIN_NAMESPACE_STD

__shared_count::~__shared_count() = default;
__shared_weak_count::~__shared_weak_count() = default;

size_t __next_prime(size_t least) {
  if (least <= 2) return least == 0 ? 0 : 2;
  for (size_t candidate = least | 1;; candidate += 2) {
    size_t divisor = 3;
    while (divisor * divisor <= candidate && candidate % divisor != 0) divisor += 2;
    if (divisor * divisor > candidate) return candidate;
  }
}

namespace {

template <class Integer>
string in_decimal(Integer number) {
  char digits[24];
  return {digits, to_chars(begin(digits), end(digits), number).ptr};
}

}  // namespace

string to_string(int number) { return in_decimal(number); }
string to_string(unsigned number) { return in_decimal(number); }
string to_string(long number) { return in_decimal(number); }
string to_string(unsigned long number) { return in_decimal(number); }
string to_string(long long number) { return in_decimal(number); }
string to_string(unsigned long long number) { return in_decimal(number); }

_LIBCPP_END_NAMESPACE_STD
// NOLINTEND(misc-definitions-in-headers, bugprone-std-*, readability-inconsistent-*)
