// What passes that hold a thread's effects back until its group ends must know.
#pragma once

#include <vector>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

/// Whether the kernel has no shared memory, and nothing that orders one thread's accesses with
/// another's. Then no thread can count on seeing what another does, and a barrier can be added.
bool threads_are_independent(const ir::Module& module);

struct PlacedAccess {
  const ir::Instruction* instruction;
  MemoryLocation location;
  bool is_in_entry;
  bool is_in_loop;

  /// Whether one thread may reach the same bytes with both.
  bool may_meet(const PlacedAccess& other) const;
};

/// Every access of the module to a buffer. The entry's come first, in the order of the text.
std::vector<PlacedAccess> buffer_accesses(const ir::Module& module, const PointerRoots& roots);

}  // namespace kiln::passes
