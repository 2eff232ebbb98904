// Where it shows that the lanes of a vector keep in step, while threads need not.
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Whether a loop looks at an atomic or volatile access, as one does that waits for a lock. Lanes
/// that leave a loop wait for the rest, so one that had the lock would never release it.
bool may_spin(const ir::Module& module);

/// Whether the lanes that reach one shuffle or ballot surely do so at the same time. They may not
/// if they can come in different iterations of a loop.
bool exchanges_are_in_step(const ir::Module& module);

/// Removes each `warp_barrier` that all of a group's threads reach together. It is for vectors that
/// hold a whole warp.
void remove_warp_barriers_in_step(ir::Module& module);
KILN_PASS(remove_warp_barriers_in_step);

}  // namespace kiln::passes
