#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

struct VariableUse {
  bool is_accessed = false;
  bool is_loaded = false;
  bool is_written = false;
  bool is_atomic = false;  ///< Some access to it is atomic, or it is both written and volatile.
  std::uint32_t most_bytes = 0;  ///< Of one access.
};

/// Both throw unless the module has `resolved_pointers`.
ir::VariableId accessed_variable(const ir::Function& function, const ir::Instruction& access);
Table<ir::Variable, VariableUse> find_variable_uses(const ir::Module& module);

}  // namespace kiln::passes
