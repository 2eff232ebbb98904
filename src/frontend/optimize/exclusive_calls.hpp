// A virtual call with k targets that recurse is k calls of one loop. A driver would inline that
// loop k times, and a warp whose threads have different classes would run it k times in turn. Since
// no thread makes more than one of those calls, one can serve for all:
//
//     if (a) { f(x); p } else { f(y); q }        f(a ? x : y); if (a) { p } else { q }
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::frontend {

/// Leaves the caller as many calls of the callee as its longest path has, loop by loop. It adds
/// a phi for each value that outlasts a call, so it pays only for a large callee.
void merge_exclusive_calls(llvm::Function& caller, const llvm::Function& callee);

}  // namespace kiln::frontend
