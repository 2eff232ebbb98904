#include "runtime/kernels/print_format.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

#include "support/internal_error.hpp"

namespace kiln::runtime {
namespace {

class Formatter {
 public:
  Formatter(std::string& text, std::span<const std::uint64_t> words) : text_(text), words_(words) {}

  std::span<const std::uint64_t> run(std::string_view format) {
    while (true) {
      const std::size_t start = format.find('%');
      text_ += format.substr(0, start);
      if (start == std::string_view::npos) return words_;
      const std::size_t last = format.find_first_not_of("-+ #'0123456789.*hlqjzt", start + 1);
      ensure(last != std::string_view::npos, "each conversion of a format has a letter");
      convert(std::string(format.substr(start, last + 1 - start)));
      format.remove_prefix(last + 1);
    }
  }

 private:
  std::uint64_t take() {
    ensure(!words_.empty(), "a print record has an operand for each conversion");
    const std::uint64_t word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  /// Takes an operand for each `*`, and then the value, as the type that the C library expects.
  template <class... Stars>
  void convert(const std::string& conversion, Stars... stars) {
    if constexpr (sizeof...(Stars) < 2) {
      if (std::ranges::count(conversion, '*') > int{sizeof...(Stars)}) {
        return convert(conversion, stars..., static_cast<int>(take()));
      }
    }
    const char letter = conversion.back();
    if (letter == '%') {
      text_ += '%';
    } else if (std::string_view("aAeEfFgG").find(letter) != std::string_view::npos) {
      print(conversion, stars..., std::bit_cast<double>(take()));
    } else if (letter == 'p') {
      print(conversion, stars..., std::bit_cast<const void*>(static_cast<std::uintptr_t>(take())));
    } else if (conversion.find("ll") != std::string::npos ||
               conversion.find_first_of("qj") != std::string::npos) {
      print(conversion, stars..., take());
    } else if (letter != 'c' && conversion.find_first_of("lzt") != std::string::npos) {
      print(conversion, stars..., static_cast<std::intptr_t>(take()));  // Half as wide in a page.
    } else {
      print(conversion, stars..., static_cast<int>(take()));
    }
  }

  void print(const std::string& conversion, auto... values) {
    const int length = std::snprintf(nullptr, 0, conversion.c_str(), values...);
    if (length <= 0) return;
    const std::size_t start = text_.size();
    const auto size = static_cast<std::size_t>(length);
    text_.resize(start + size);
    std::snprintf(&text_[start], size + 1, conversion.c_str(), values...);
  }

  std::string& text_;
  std::span<const std::uint64_t> words_;
};

}  // namespace

std::span<const std::uint64_t> append_printed(std::string& text, std::string_view format,
                                              std::span<const std::uint64_t> words) {
  return Formatter(text, words).run(format);
}

}  // namespace kiln::runtime
