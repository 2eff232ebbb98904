// Steps for a device without doubles. call_helpers does the arithmetic that they leave.
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Turns each mad of f64 into a product and a sum, as the host computes it.
bool unfuse_doubles(ir::Module& module);
KILN_PASS(unfuse_doubles);

/// Gives each f64 the type i64. Only copies and bitcasts of them stay valid.
bool hold_doubles_as_bits(ir::Module& module);
KILN_PASS(hold_doubles_as_bits, .leaves = {no_f64});

}  // namespace kiln::passes
