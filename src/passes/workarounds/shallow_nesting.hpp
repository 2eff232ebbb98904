// Past 80 nested conditions Mesa's software drivers ignore the rest, Direct3D's compiler takes 64,
// and WGSL 127 levels of statements. So what nests too deep is laid out flat, as segments one after
// another. A counter in a local variable holds the label of the one that is to run next:
//
//     if (a) { if (b) { x } y }        if (next == 1) { next = a ? 2 : 5 }
//                                      if (next == 2) { next = b ? 3 : 4 }
//                                      if (next == 3) { x; next = 4 }
//                                      if (next == 4) { y; next = 5 }
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Of the depths that Nesting gives. Printing adds a level for some jumps.
struct NestingLimits {
  int deepest = 32;  ///< A function that is no deeper stays as it is.
  int deepest_in_segment = 10;
  bool has_words = true;   ///< Whether memory has been lowered to words.
  bool has_jumps = false;  ///< As for Nesting.
};

/// Flattens what is too deep, apart from constructs in which threads meet. Returns the depth that
/// the kernel is left with.
int limit_nesting(ir::Module& module, NestingLimits limits);
KILN_PASS(limit_nesting, .expects = {resolved_pointers, no_traps});

}  // namespace kiln::passes
