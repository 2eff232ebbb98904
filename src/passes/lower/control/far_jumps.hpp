// For a language that has `break` and `continue`, and no `goto`. analysis/jump_forms.hpp has the
// terms.
#pragma once

#include "passes/runner.hpp"

namespace kiln::passes {

/// No jump is `far`.
inline constexpr Property near_jumps{"near jumps"};

/// Where leaving an inner construct leads straight to a jump, makes the same jump from within that
/// construct an exit from it.
void shorten_jumps(ir::Module& module);
KILN_PASS(shorten_jumps);

/// Puts a wrapper around each block or `if_else` whose end a jump could not otherwise get to.
void wrap_jump_targets(ir::Module& module);
KILN_PASS(wrap_jump_targets);

/// Has a far jump leave one breakable at a time. Each gets a flag among its results that says where
/// the jump was going, with the values that it passes, and a test of that flag follows it:
///
///     loop ^outer {                          loop ^outer {
///       loop ^inner {                          %leaves = loop ^inner {
///         ... exit ^outer ... exit ^inner        ... exit ^inner true ... exit ^inner false
///       }                                      }
///       ...                                    if_else %leaves { exit ^outer } ...
///
/// In a function with a barrier, a `ret` goes the same way. WGSL would otherwise take the threads
/// as parted after the breakable.
void relay_far_jumps(ir::Module& module);
KILN_PASS(relay_far_jumps, .leaves = {near_jumps});

/// All three. Simplifying would undo them.
void lower_far_jumps(Runner& runner);

}  // namespace kiln::passes
