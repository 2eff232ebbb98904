#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Resolves pointers as pointer_resolver.hpp says, to the i64 that image/tagged_pointer.hpp
/// describes. Run `clean_up`, which leaves no tags where each pointer had one root.
void lower_to_tagged_pointers(ir::Module& module);

}  // namespace kiln::passes
