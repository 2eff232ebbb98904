#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Whether it has a fence or an ordered atomic.
bool orders_memory(const ir::Module& module);

/// For a language with relaxed atomics and no fence. If the kernel has a fence or an ordered
/// atomic, each access to memory that it writes and shares becomes an atomic with a result, which a
/// GPU has only once the access is done for all to see. A fence then branches on all results so
/// far, and so does a barrier.
void lower_fences(ir::Module& module);
KILN_PASS(lower_fences, .expects = {memory_as_words}, .precedes = {no_opaque_zero},
          .leaves = {relaxed_atomics});

}  // namespace kiln::passes
