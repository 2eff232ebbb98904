#pragma once

#include "passes/optimize/folding/folder.hpp"

namespace kiln::passes {

/// A cheaper value that equals `expression`, or none. Expects its operands to be folded, and a
/// constant to be the second operand of a commutative operation.
ir::Value apply_peepholes(Folder& folder, const Expression& expression);

}  // namespace kiln::passes
