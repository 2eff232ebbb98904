#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kiln::frontend {

/// The unoptimised bitcode of one source file.
struct Unit {
  std::string name;
  std::string_view bitcode;
};

/// The source of a program, as the linker will put it together.
struct Sources {
  std::vector<Unit> units;

  /// For each global symbol, the unit whose definition the linker takes.
  std::unordered_map<std::string, std::size_t> definitions;
};

}  // namespace kiln::frontend
