// The runs of LLVM's own passes.
#pragma once

namespace llvm {
class Module;
}

namespace kiln::frontend {

/// Keeps variables in registers.
void promote_variables(llvm::Module& module);

/// Inlines what is always_inline.
void inline_accessors(llvm::Module& module);

/// Inlines and simplifies, with none of the passes that harm code for GPUs.
void optimize_for_kernels(llvm::Module& module);

void remove_unused_globals(llvm::Module& module);

/// A shorter run, for code that has been through lower/.
void optimize_lowered(llvm::Module& module);

/// Leaves scalar arithmetic in place of vector arithmetic.
void scalarize(llvm::Module& module);

/// Afterwards each loop has one edge in and one back, and values leave it through phi nodes.
void normalize_loops(llvm::Module& module);

/// Removes branches whose sides do the same.
void join_equal_branches(llvm::Function& function);

/// Gives each loop one entrance.
void join_loop_entries(llvm::Function& function);

}  // namespace kiln::frontend
