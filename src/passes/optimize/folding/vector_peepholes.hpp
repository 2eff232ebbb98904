#pragma once

#include "passes/optimize/folding/folder.hpp"

namespace kiln::passes {

/// A simpler value for an expression that takes or gives vectors, or none. The arithmetic was
/// simplified while it was scalar, so these rules are for what the vectoriser adds: masks and
/// broadcasts.
ir::Value apply_vector_peepholes(Folder& folder, const Expression& expression);

}  // namespace kiln::passes
