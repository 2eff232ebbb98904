#pragma once

#include <utility>

#include "passes/optimize/remove_dead_code.hpp"
#include "passes/optimize/simplify.hpp"

namespace kiln::passes {

/// Simplifies another form of the entry.
inline void tidy(ir::Module& module, ir::Function& kernel) {
  std::swap(module.functions[module.entry], kernel);
  simplify(module);
  remove_dead_code(module);
  std::swap(module.functions[module.entry], kernel);
}

}  // namespace kiln::passes
