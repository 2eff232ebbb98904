// Parallel algorithms, on every back end.
//
// Each takes an accelerator, a stream or a Workspace, and then buffers or views of any kind, whose
// elements count row by row. Inputs and outputs may overlap in any way. The work is queued, and
// only a function that returns a result waits for it. Operators and other callables are lambdas or
// functors that follow the rules of kernels. A function of an element or an index runs exactly once
// for each.
#pragma once

#include "kiln/algorithms/bounds.hpp"       // IWYU pragma: export
#include "kiln/algorithms/by_key.hpp"       // IWYU pragma: export
#include "kiln/algorithms/elementwise.hpp"  // IWYU pragma: export
#include "kiln/algorithms/extremes.hpp"     // IWYU pragma: export
#include "kiln/algorithms/histogram.hpp"    // IWYU pragma: export
#include "kiln/algorithms/merge.hpp"        // IWYU pragma: export
#include "kiln/algorithms/reduce.hpp"       // IWYU pragma: export
#include "kiln/algorithms/reduce_over.hpp"  // IWYU pragma: export
#include "kiln/algorithms/scan.hpp"         // IWYU pragma: export
#include "kiln/algorithms/segments.hpp"     // IWYU pragma: export
#include "kiln/algorithms/select.hpp"       // IWYU pragma: export
#include "kiln/algorithms/sort.hpp"         // IWYU pragma: export
#include "kiln/algorithms/sparse.hpp"       // IWYU pragma: export
#include "kiln/algorithms/top_k.hpp"        // IWYU pragma: export
#include "kiln/algorithms/workspace.hpp"    // IWYU pragma: export
