#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Resolves pointers as pointer_resolver.hpp says, to the i64 that image/tagged_pointer.hpp
/// describes. Run `clean_up`, which leaves no tags where each pointer had one root.
void lower_to_tagged_pointers(ir::Module& module);
KILN_PASS(lower_to_tagged_pointers, .expects = {linked},
          .leaves = {address_spaces, resolved_pointers});

}  // namespace kiln::passes
