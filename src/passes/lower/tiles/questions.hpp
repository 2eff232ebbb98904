// What the code of tiles asks about its launch.
#pragma once

#include "kiln/detail/matrix/intrinsics.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

/// Makes each `matrix_unit` a constant.
bool name_matrix_unit(ir::Module& module, detail::MatrixUnit unit);
KILN_PASS(name_matrix_unit);

/// Makes each `is_known` false, since simplifying has already folded those that are true.
bool give_up_on_unknowns(ir::Module& module);
KILN_PASS(give_up_on_unknowns);

/// Gives each `allocate_shared` its variable. Simplify first, which makes the sizes constant and
/// removes the code for other devices.
bool place_shared_areas(ir::Module& module);
KILN_PASS(place_shared_areas);

}  // namespace kiln::passes
