#pragma once

#include "ir/module.hpp"

namespace kiln::builtins {

struct Options {
  /// Prefer the forms that use a GPU's special function unit. They meet the same error bounds.
  bool gpu_approximations = false;
};

/// Gives a body to each builtin that the module declares. Afterwards nothing is only declared.
void link_builtins(ir::Module& module, const Options& options);

/// The same from a given library, in which a function "NAME_gpu" is the GPU's form of NAME.
void link_builtins(ir::Module& module, const ir::Module& library, const Options& options);

/// The library that this build of kiln embeds.
const ir::Module& library();

}  // namespace kiln::builtins
