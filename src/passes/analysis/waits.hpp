#pragma once

#include <cstddef>
#include <vector>

#include "ir/module.hpp"

namespace kiln::passes {

/// A `barrier` or `warp_barrier` in the entry, and what it takes to carry on from there.
struct Wait {
  struct Step {
    const ir::Region* region;
    std::size_t index;
  };

  const ir::Instruction* instruction;
  std::vector<Step> path;  ///< From the body, through each enclosing construct, to the instruction.

  // Together, these have every value from before it that may be used after it.
  ir::Values saved;
  ir::Values recomputed;  ///< Cheap functions of the thread's place and the launch's arguments.
};

/// In the order of the text. They point into the entry.
std::vector<Wait> find_waits(const ir::Module& module);

}  // namespace kiln::passes
