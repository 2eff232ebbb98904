#pragma once

#include "ir/function.hpp"

namespace kiln::cuda {

/// Gives the value whose register each value has, if that is another. It lets the sums of a matrix
/// product stay in place, where ptxas would not see through a copy:
///
/// - `wgmma` runs in the background, and ptxas waits for it at any copy of a register that it is
///   still writing. So a result of `ptx` has its operand's register if that is needed no longer,
///   and keeps it on the only way out of a construct.
/// - A loop that carries very many floats would shuffle them after each iteration. So a parameter's
///   next value has the parameter's register if that is needed no longer.
Table<ir::ValueInfo, ir::Value> find_tied_registers(const ir::Function& function);

}  // namespace kiln::cuda
