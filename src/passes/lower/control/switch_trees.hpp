#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Turns each switch of more than `most_regions` into a binary search among its regions.
void split_long_switches(ir::Function& function, std::size_t most_regions);

}  // namespace kiln::passes
