#pragma once

#include "passes/pass.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/webgl/events.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {

/// Makes the entry what the fragment for one pass of one thread runs. Its stores and atomics on
/// buffers become events, and it outputs those of that pass. Each is a vector of four words.
void log_stores(ir::Module& module, const shader::MemoryLayout& layout, const Events& events,
                const Plan& plan, int rank);

}  // namespace kiln::webgl

namespace kiln::passes {
KILN_PASS(webgl::log_stores, .expects = {memory_as_words, no_groups}, .undoes = {memory_as_words},
          .leaves = {no_launch_index});
}  // namespace kiln::passes
