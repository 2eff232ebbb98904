#pragma once

#include "passes/analysis/pointer_roots.hpp"
#include "passes/analysis/split_pointer.hpp"

namespace kiln::passes {

/// The bytes that an access touches.
struct MemoryLocation {
  SplitPointer start;
  std::uint32_t size;
  const PointerRoots::Roots* roots;

  bool operator==(const MemoryLocation& other) const {
    return start == other.start && size == other.size;
  }
};

MemoryLocation locate(const ir::Module& module, const PointerRoots& roots, ir::FunctionId function,
                      const ir::Instruction& access);

/// Whether two sets have a root in common. Nothing is assumed about a pointer without roots.
bool may_share_root(const PointerRoots::Roots& a, const PointerRoots::Roots& b);

/// For two accesses of one function, with no new iteration of a loop between them.
bool may_overlap(const MemoryLocation& a, const MemoryLocation& b);

/// Whether it is a load or store that may be removed, merged or reordered.
bool is_plain_access(const ir::Instruction& instruction);

/// Whether it is a load from inside the arguments or a constant, which is safe anywhere.
bool reads_fixed_place(const ir::Module& module, const ir::Function& function,
                       const ir::Instruction& load);

/// Whether no access may move across it: an atomic or volatile access, a call, or any other effect.
bool orders_accesses(const ir::Instruction& instruction);

}  // namespace kiln::passes
