#pragma once

#include "passes/pass.hpp"
#include "passes/vectorize/lane_divergence.hpp"

namespace kiln::passes {

/// A load or store *walks a row* if each iteration of its loop moves it on by one item, while the
/// lanes are far apart, as in `sum += matrix[i * columns + c]`. That takes a gather or a scatter.
///
/// This has such a loop do `lanes` iterations at a time while that many are left, with one access
/// to `lanes` items for each walk, which widening makes a tile. The loop as it was does the rest.
/// Arithmetic keeps its order. Returns whether there was any such loop.
bool batch_row_walks(ir::Module& module, const LaneDivergence& divergence, unsigned lanes);
KILN_PASS(batch_row_walks);

}  // namespace kiln::passes
