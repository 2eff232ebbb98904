#pragma once

#include <string>
#include <utility>

#include "support/format.hpp"

namespace kiln {

/// Collects indented lines of generated code.
class CodeWriter {
 public:
  template <class... Args>
  void line(fmt::format_string<Args...> pattern, Args&&... args) {
    const std::string content = format(pattern, std::forward<Args>(args)...);
    if (!content.empty()) text_.append(2 * depth_, ' ').append(content);
    text_ += '\n';
  }

  /// Runs `write` one level deeper.
  void indented(auto write) {
    ++depth_;
    write();
    --depth_;
  }

  /// Adds lines that are indented already.
  void append(std::string_view lines) { text_ += lines; }

  std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
  std::size_t depth_ = 0;
};

/// `name` with every character that an identifier cannot hold replaced, cut to a readable length.
std::string identifier(std::string_view name);

}  // namespace kiln
