#pragma once

#include <vector>

#include "ir/module.hpp"

namespace kiln::passes {

/// Which variables each pointer of a kernel may point into, followed through calls, memory and
/// integers. Expects a specialised module, where each buffer is a variable. A pointer made from
/// argument bytes that no `within` explains may point into any buffer.
class PointerRoots {
 public:
  /// Ascending. Empty for a pointer that can only be null.
  using Roots = std::vector<ir::VariableId>;

  explicit PointerRoots(const ir::Module& module);

  const Roots& of(ir::FunctionId function, ir::Value pointer) const;

  /// The space that all of a pointer's roots are in, or else generic.
  ir::Space space_of(ir::FunctionId function, ir::Value pointer) const;

  /// Whether anything in the kernel may store to the variable.
  bool is_written(ir::VariableId variable) const;
};

}  // namespace kiln::passes
