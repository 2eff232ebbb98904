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

/// What is left of each function only calls that loop. The cycles that they call have been done.
void turn_into_loop(const Cycle& cycle, const Stack& stack);

}  // namespace kiln::frontend
