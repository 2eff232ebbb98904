#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// A large parameter that is passed by value is a local variable, which each thread fills from the
/// arguments with `memcpy`. If nothing else writes to it, this reads the arguments in its place.
bool read_arguments_in_place(ir::Module& module);
KILN_PASS(read_arguments_in_place, .precedes = {linked});

}  // namespace kiln::passes
