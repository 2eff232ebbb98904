#pragma once

#include "ir/module.hpp"

namespace kiln::ir {

/// Throws MalformedInput, naming the function and the instruction, unless the module keeps every
/// rule of ops.def that can be checked without running it.
void validate(const Module& module);

}  // namespace kiln::ir
