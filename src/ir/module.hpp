#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/function.hpp"

namespace kiln::ir {

/// A pointer among a constant's bytes: the module's `pointer_bytes` at `position` hold the offset
/// into `target`.
struct Relocation {
  std::uint64_t position;
  VariableId target;
};

/// Argument bytes that are the same in every launch of this variant of a kernel.
struct KnownBytes {
  std::uint32_t offset;
  std::string bytes;
};

/// Eight argument bytes that, in every such launch, are an aligned pointer into one buffer.
struct KnownView {
  std::uint32_t offset;
  VariableId buffer;
  std::uint32_t alignment;
};

/// A run of bytes that pointers point into. No two variables overlap.
struct Variable {
  std::string name;
  Space space = Space::local;
  std::uint64_t size = 0;  ///< Zero for a buffer or dynamic shared memory: the launch decides.
  std::uint32_t alignment = 1;
  std::string bytes{};  ///< The contents of a constant.
  std::vector<Relocation> relocations{};

  // What specialisation has found out about the arguments.
  std::vector<KnownBytes> known{};
  std::vector<KnownView> views{};
};

/// A place in the user's source that a running kernel can report from.
struct Site {
  std::string message;  ///< In a trap's, "{0}" and "{1}" stand for its operands, and "{{" for "{".
  std::string file;
  std::uint32_t line = 0;

  bool operator==(const Site&) const = default;
};

/// A kernel with all that it calls, or a library of builtins.
struct Module {
  Arena<Variable> variables;
  Arena<Site> sites;
  Arena<Function> functions;
  FunctionId entry;  ///< What each thread runs. A library has none.

  /// 8, or 4 for a program built with Emscripten. There addresses wrap at 2^32, so the low word of
  /// a pointer's bits is all of them, and is what the program keeps in memory. A ptr is 8 bytes
  /// still.
  std::uint32_t pointer_bytes = 8;

  /// The threads on each axis of a group, once specialisation has found a launch of groups.
  std::optional<std::array<std::uint32_t, 3>> group_size;

  /// The number of instructions in all functions.
  std::size_t size() const;

  FunctionId find_function(std::string_view name) const;
  VariableId find_variable(Space space) const;

  /// The functions that `root` reaches, and itself last: each comes after all that it calls.
  std::vector<FunctionId> callees_first(FunctionId root) const;

  /// All functions, in such an order.
  std::vector<FunctionId> callees_first() const;
};

}  // namespace kiln::ir
