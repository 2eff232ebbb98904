// Questions to the user's compilers. The answers are cached.
#pragma once

#include <string>

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

inline constexpr int oldest_clang = 14;

/// What the compiler prints for options such as --version, less the space around it.
std::string ask(const std::string& compiler, const Words& options);

/// What it complains of when given those options. Empty if it takes them.
std::string complaints_of(const std::string& compiler, const Words& options);

/// Returns the version that `text` starts with. Throws unless kilnc works with that Clang.
int checked_clang_version(const std::string& compiler, const std::string& text,
                          const std::string& advice);

}  // namespace kiln::kilnc
