// Parallel algorithms, on every back end.
//
// Each takes an accelerator, a stream or a Workspace, and then buffers or views of any kind, whose
// elements count row by row. Inputs and outputs may overlap in any way. The work is queued, and
// only a function that returns a result waits for it. Operators and other callables are lambdas or
// functors that follow the rules of kernels, and may run more than once for an element.
#pragma once

#include "kiln/algorithms/elementwise.hpp"  // IWYU pragma: export
#include "kiln/algorithms/histogram.hpp"    // IWYU pragma: export
#include "kiln/algorithms/reduce.hpp"       // IWYU pragma: export
#include "kiln/algorithms/scan.hpp"         // IWYU pragma: export
#include "kiln/algorithms/select.hpp"       // IWYU pragma: export
#include "kiln/algorithms/sort.hpp"         // IWYU pragma: export
#include "kiln/algorithms/workspace.hpp"    // IWYU pragma: export
