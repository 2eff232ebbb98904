#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// For each loop that has one, an i32 parameter that starts below 2^31, grows by one each
/// iteration, and is compared with something. So it is 2^31 iterations or more from having all bits
/// set.
Table<ir::Instruction, ir::Value> find_loop_counters(const ir::Module& module,
                                                     const ir::Function& function);

}  // namespace kiln::passes
