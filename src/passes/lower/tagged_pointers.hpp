#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// For a device with no generic addresses. Each pointer becomes the i64 that
/// image/tagged_pointer.hpp describes, and each access names one variable: its operand is that
/// variable's `address` in its space, moved by `offset`. Nothing else has type ptr. Where a pointer
/// has several roots, its tag chooses between one access for each.
///
/// Afterwards any function may name any variable, another's local included, and the arguments have
/// a KnownView of each buffer. Run `clean_up`, which leaves no tags where each pointer had one
/// root.
void lower_to_tagged_pointers(ir::Module& module);

}  // namespace kiln::passes
