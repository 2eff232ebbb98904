#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Moves stores to a buffer down past the loads that follow and cannot overlap them, so that those
/// loads are in flight together with earlier ones. A driver's compiler cannot do so, since it does
/// not know which views share a buffer. Stores keep their order.
void delay_stores(ir::Module& module);
KILN_PASS(delay_stores);

}  // namespace kiln::passes
