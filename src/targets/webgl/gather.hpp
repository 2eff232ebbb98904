#pragma once

#include "passes/pass.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/webgl/target.hpp"

namespace kiln::webgl {

/// Makes the entry what the fragment for one word of a buffer runs. It works out which thread would
/// store there, runs that thread, and outputs what it stores to that word. Other stores to buffers
/// do nothing. The kernel has OwnStores.
void gather_stores(ir::Module& module, const shader::MemoryLayout& layout, int rank,
                   const Target& target);

}  // namespace kiln::webgl

namespace kiln::passes {
KILN_PASS(webgl::gather_stores, .expects = {memory_as_words, no_groups},
          .leaves = {no_launch_index});
}  // namespace kiln::passes
