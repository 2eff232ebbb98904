#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// No operation has a constant that the pass below would hide.
extern const Property no_awkward_constants;

/// A shader compiler refuses a constant that is infinite or NaN, a constant divisor of zero and a
/// constant shift past the width, and may lose a negative zero or a subnormal. This mixes
/// `opaque_zero` into those, and then makes each `opaque_zero` a load of the word of the arguments
/// at `zero_offset`.
void hide_awkward_constants(ir::Module& module, std::uint32_t zero_offset);
KILN_PASS(hide_awkward_constants, .expects = {memory_as_words},
          .leaves = {no_opaque_zero, no_awkward_constants});

}  // namespace kiln::passes
