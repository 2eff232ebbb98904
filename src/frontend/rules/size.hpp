#pragma once

namespace llvm {
class Module;
}

namespace kiln::frontend {

/// Throws RuleError if inlining all that is always_inline would make a function too large to
/// compile. Each level of helpers that call the next twice doubles it.
void check_inlined_size(const llvm::Module& module);

}  // namespace kiln::frontend
