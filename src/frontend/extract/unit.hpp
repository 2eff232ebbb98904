#pragma once

#include <cstddef>
#include <optional>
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
  /// The bitcode of kernel_library, for the symbols that no unit defines.
  std::string_view library{};
};

/// A function or a table of virtual functions whose address on the host a kernel needs.
struct HostSymbol {
  std::string name;
  bool is_function = false;
  std::optional<std::size_t> unit{};  ///< If only that one can name it.
};

}  // namespace kiln::frontend
