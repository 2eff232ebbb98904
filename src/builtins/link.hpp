#pragma once

#include "passes/pass.hpp"

namespace kiln::builtins {

struct Options {
  /// The device has a fast fma and a special function unit. Prefer NAME_gpu, which meets NAME's
  /// error bound.
  bool gpu_approximations = false;
  /// With such a unit, prefer NAME_fast.
  bool fast_math = false;
  /// The device converts to and from Half. Prefer NAME_f16.
  bool half_conversions = false;
  /// The device converts to BFloat16. Prefer NAME_bf16.
  bool bfloat16_conversions = false;
  /// The code is for a shader, whose unit is too loose for some NAME_gpu. Prefer NAME_shader, and
  /// with fast maths NAME_fast_shader and then NAME_fast.
  bool shader = false;
  /// Prefer NAME_extended, which computes a function of doubles in integers.
  bool extended = false;

  bool approximates() const { return (gpu_approximations || shader) && fast_math; }
};

/// Gives a body to each builtin that the module declares.
void link_builtins(ir::Module& module, const Options& options);

/// The same from a given library.
void link_from(ir::Module& module, const ir::Module& library, const Options& options);

/// The library that this build of kiln embeds.
const ir::Module& library();

}  // namespace kiln::builtins

namespace kiln::passes {
KILN_PASS(builtins::link_builtins, .leaves = {linked});
}  // namespace kiln::passes
