// See image/thread_memory.hpp.
#pragma once

#include <algorithm>

#include "image/thread_memory.hpp"
#include "ir/module.hpp"

namespace kiln::passes {

inline bool holds(const ir::Variable& variable, const thread_memory::Part& part) {
  return variable.space == ir::Space::local && variable.name == part.name;
}

inline bool is_thread_memory(const ir::Variable& variable) {
  return holds(variable, thread_memory::stack) || holds(variable, thread_memory::heap);
}

inline bool has_thread_memory(const ir::Module& module) {
  return std::ranges::any_of(module.variables, is_thread_memory);
}

}  // namespace kiln::passes
