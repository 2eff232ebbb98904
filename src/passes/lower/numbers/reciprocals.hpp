// No device divides integers as fast as it multiplies them.
#pragma once

#include "image/divisors.hpp"
#include "image/kernel_image.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

/// Turns each division of at least `least_bits` by a constant into a multiplication.
bool multiply_for_constant_divisors(ir::Module& module, unsigned least_bits);
KILN_PASS(multiply_for_constant_divisors);

/// The same for the entry's divisions by what the arguments before `room` decide. The host is to
/// follow the plan, which fills as much of the room as it needs.
DivisorPlan multiply_for_launch_divisors(ir::Module& module, ByteRange room, unsigned least_bits);
KILN_PASS(multiply_for_launch_divisors);

}  // namespace kiln::passes
