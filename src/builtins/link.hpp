#pragma once

#include "ir/module.hpp"

namespace kiln::builtins {

struct Options {
  /// The device has a special function unit. Prefer NAME_gpu, which meets NAME's error bound.
  bool gpu_approximations = false;
  /// With such a unit, prefer NAME_fast, and approximate the kernel's float divisions and roots.
  bool fast_math = false;
  /// The device converts to and from Half. Prefer NAME_f16.
  bool half_conversions = false;
  /// The device converts to BFloat16. Prefer NAME_bf16.
  bool bfloat16_conversions = false;

  bool approximates() const { return gpu_approximations && fast_math; }
};

/// Gives a body to each builtin that the module declares. Afterwards nothing is only declared.
void link_builtins(ir::Module& module, const Options& options);

/// The same from a given library.
void link_builtins(ir::Module& module, const ir::Module& library, const Options& options);

/// The library that this build of kiln embeds.
const ir::Module& library();

}  // namespace kiln::builtins
