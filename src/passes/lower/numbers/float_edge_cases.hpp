#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// For a compiler that may assume floats to be finite, and integers that it converts to be signed.
/// Finds NaNs and infinities on the bits in comparisons, fmin, fmax, exp2 and log2; does copysign
/// on the bits; and leaves only signed conversions between i32 and f32. No f64 has such an
/// operation by now.
bool lower_float_edge_cases(ir::Module& module);
KILN_PASS(lower_float_edge_cases);

}  // namespace kiln::passes
