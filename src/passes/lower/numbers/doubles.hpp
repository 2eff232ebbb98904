// Steps for a device without doubles. call_helpers does the arithmetic that they leave.
#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Turns each mad of f64 into a product and a sum, as the host computes it.
void unfuse_doubles(ir::Module& module);

/// Gives each f64 the type i64. Expects nothing but copies and bitcasts of them.
void hold_doubles_as_bits(ir::Module& module);

}  // namespace kiln::passes
