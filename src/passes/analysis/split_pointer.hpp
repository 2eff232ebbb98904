#pragma once

#include <cstdint>

#include "ir/function.hpp"

namespace kiln::passes {

struct SplitPointer {
  ir::Value base;
  std::int64_t offset = 0;

  bool operator==(const SplitPointer&) const = default;
};

/// Peels every `offset` by a constant off a pointer.
SplitPointer split_pointer(const ir::Function& function, ir::Value pointer);

/// The variable that `base` is the `address` of, or none.
ir::VariableId addressed_variable(const ir::Function& function, ir::Value base);

/// The same, after peeling off a few offsets of any kind. It is a cheap and partial PointerRoots.
ir::VariableId evident_root(const ir::Function& function, ir::Value pointer);

}  // namespace kiln::passes
