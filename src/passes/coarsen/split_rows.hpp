// A kernel over one axis often finds its row and column by dividing. Launched over rows and columns
// instead, it needs no division, and can have groups and tiles of several rows.
#pragma once

#include <cstdint>
#include <vector>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Whether the entry divides its index by anything.
bool divides_index(const ir::Module& module);

/// The constants that it divides its index by, ascending.
std::vector<std::int64_t> row_lengths(const ir::Module& module);

/// Makes an entry with an i32 index on one axis run over two, where x is below `length`.
void split_rows(ir::Module& module, std::int64_t length);
KILN_PASS(split_rows, .precedes = {no_launch_index});

}  // namespace kiln::passes
