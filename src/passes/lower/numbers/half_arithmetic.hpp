#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// A sum, difference or product of two halves is written as one of floats, between conversions.
/// This makes it the device's own operation, which rounds alike. Where two results are packed into
/// a word, as merged stores leave them, one operation computes both. Clean up afterwards.
bool form_half_arithmetic(ir::Module& module);
KILN_PASS(form_half_arithmetic);

}  // namespace kiln::passes
