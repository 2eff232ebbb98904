#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// A pointer that is loaded from a thread's stack or heap may lead to either, or to many other
/// locals, and a device with no generic addresses needs a branch for each. This makes one variable
/// of the entry's locals that any access may mix up with others, unless it would have more than
/// `most_bytes`. Returns whether it did.
bool join_mixed_locals(ir::Module& module, std::uint64_t most_bytes);
KILN_PASS(join_mixed_locals, .precedes = {resolved_pointers});

}  // namespace kiln::passes
