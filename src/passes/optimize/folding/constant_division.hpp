#pragma once

#include "passes/optimize/folding/folder.hpp"

namespace kiln::passes {

/// `dividend op divisor` by shifts and multiplications, for any of the four integer divisions.
/// None if the divisor is zero.
ir::Value divide_by_constant(Folder& folder, ir::Op op, ir::Value dividend, ir::Constant divisor);

}  // namespace kiln::passes
