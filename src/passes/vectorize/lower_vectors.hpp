#pragma once

#include "passes/pass.hpp"
#include "passes/vectorize/target.hpp"

namespace kiln::passes {

/// Does lane by lane what the target cannot do to a vector. A masked access to consecutive items
/// first asks whether all lanes are active. It never touches an inactive lane's item, not even to
/// write back what was there, since that item may be another worker's.
void lower_vectors(ir::Module& module, const VectorTarget& target);
KILN_PASS(lower_vectors);

}  // namespace kiln::passes
