// Functions that call each other become one loop. Each is cut at those calls, and an iteration runs
// one piece:
//
//     loop (piece, top, values...)
//       switch (piece)
//         case start of f:   ...; save what is live; push "after g in f"; repeat(start of g, ...)
//         case after g in f: restore; ...; repeat(pop, ..., result)
//       if (piece == 0) return values...
//
// `top` is the end of the running function's frame, and the values are its arguments, or the result
// that it has been waiting for. Threads that come to the same piece run together, at any depth.
#pragma once

#include "frontend/lower/stack.hpp"
#include "frontend/rules/recursion.hpp"

namespace kiln::frontend {

/// Their callers then call that loop. The cycles that they lead to have been done.
void turn_into_loop(const Cycle& cycle, const Stack& stack);

/// Has a virtual call, or any other choice of one of those functions, enter their loop once.
void merge_calls_of_cycles(llvm::Module& module);

}  // namespace kiln::frontend
