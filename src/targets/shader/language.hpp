#pragma once

#include "targets/common/quirks.hpp"

namespace kiln::shader {

/// What a device computes beyond the least that a shader may. kiln emulates the rest.
struct Arithmetic {
  /// Its `fma` rounds once, and the compiler takes it as it stands.
  bool has_true_fma = false;
  /// So does its `fma` of f64, which keeps subnormal numbers. It has a high product too.
  bool has_doubles = false;
  /// It has `umul_high` of i32, and can move an i64 to and from its halves.
  bool has_high_product = false;
  /// It converts to and from binary16, and computes with that, as IEEE 754 says.
  bool converts_halves = false;
  bool computes_halves = false;
};

/// What the steps that WGSL and GLSL share must know of the language and its driver.
struct Language {
  Arithmetic arithmetic;
  targets::Quirks quirks;
};

}  // namespace kiln::shader
