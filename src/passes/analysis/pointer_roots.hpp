#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.hpp"

namespace kiln::passes {

/// Which variables each pointer of a kernel may point into, followed through calls, memory and
/// integers. In a specialised module each buffer is a variable. A pointer made from
/// argument bytes that no `within` explains may point into any buffer.
class PointerRoots {
 public:
  /// Ascending. Empty for a pointer that can only be null.
  using Roots = std::vector<ir::VariableId>;

  /// Where the pointers that a kernel follows may have been made.
  enum class Makers : std::uint8_t {
    any,          ///< So any bytes of a buffer or of the arguments may point into any buffer.
    this_kernel,  ///< In this launch or an earlier one, from its views and its own variables.
  };

  explicit PointerRoots(const ir::Module& module, Makers makers = Makers::any);

  const Roots& of(ir::FunctionId function, ir::Value pointer) const;

  /// The space that all of a pointer's roots are in, or else generic.
  ir::Space space_of(ir::FunctionId function, ir::Value pointer) const;

  /// Whether anything in the kernel may store to the variable.
  bool is_written(ir::VariableId variable) const;

 private:
  class Solver;

  /// Each distinct set is stored once, and the values refer to it by index.
  std::vector<Roots> sets_;
  std::vector<std::uint32_t> set_of_node_;
  Table<ir::Function, std::uint32_t> first_node_;
  Table<ir::Variable, ir::Space> spaces_;
  Table<ir::Variable, bool> written_;
};

}  // namespace kiln::passes
