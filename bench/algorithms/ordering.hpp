// Times the algorithms that put elements in order. On cuda, CUB runs beside them.
#pragma once

#include <kiln/algorithms.hpp>

#include "../harness/program.hpp"

namespace bench {

inline const Names ordering_parts{"merge-sorts", "merges", "bounds", "segment-sorts", "top-k"};

/// Prints a table for one of those parts, and returns whether all results were right.
bool time_ordering(kiln::Workspace on, const std::string& part);

}  // namespace bench
