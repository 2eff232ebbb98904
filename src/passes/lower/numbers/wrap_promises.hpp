#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// For a target where a broken no_signed_wrap promise is undefined, and not just an unspecified
/// value. Keeps the promise only on arithmetic that does nothing but form addresses: there it
/// matters most, and an unspecified result would be an undefined access anyway.
void restrict_wrap_promises(ir::Module& module);
KILN_PASS(restrict_wrap_promises);

}  // namespace kiln::passes
