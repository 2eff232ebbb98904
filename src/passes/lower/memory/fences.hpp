#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// For a language with relaxed atomics and no fence. If the kernel has a fence or an ordered
/// atomic, each access to memory that it writes and shares becomes an atomic with a result, which a
/// GPU has only once the access is done for all to see. A fence then branches on all results so
/// far, and so does a barrier. Afterwards every atomic is relaxed. Expects words, and adds
/// `opaque_zero`.
void lower_fences(ir::Module& module);

}  // namespace kiln::passes
