#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// A shader compiler refuses a constant that is infinite or NaN, a constant divisor of zero and a
/// constant shift past the width, and may lose a negative zero or a subnormal. This mixes
/// `opaque_zero` into those, and then makes each `opaque_zero` a load of the word of the arguments
/// at `zero_offset`. Expects words, and must be the last pass.
void hide_awkward_constants(ir::Module& module, std::uint32_t zero_offset);

}  // namespace kiln::passes
