// Atomic sums of floats for a device whose atomics are on 32-bit integers. analysis/float_sums.hpp
// says what a sum is.
//
// A thread takes what is in the cell and leaves it *empty*, adds its own number, and exchanges the
// total for what is there by then. If another thread has left something, it starts again with that.
// So no thread waits for another, nothing is lost or counted twice, and the last to leave leaves
// all. Under contention it does better than compare-and-swap, since threads that meet add their
// numbers up.
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// For those of f32 that no other thread can watch. An empty cell holds -0.
bool exchange_float_sums(ir::Module& module);
KILN_PASS(exchange_float_sums);

/// For all those of f64. Only a double's high word is exchanged, and whoever takes the true one
/// owns the low word too. Any other thread puts its number in a slot of the scratch's pool, and
/// leaves a *ticket* for that in the cell. Tickets and an empty cell are signalling NaNs. It adds
/// fadd of f64.
///
/// Expects `resolved_pointers`. Each step uses the result of the one before, which orders them as
/// lower_fences does.
bool exchange_double_sums(ir::Module& module);
KILN_PASS(exchange_double_sums, .precedes = {no_f64, no_opaque_zero});

}  // namespace kiln::passes
