// An access in which each lane moves as many neighbouring items as there are lanes is a *tile*.
// It takes one plain vector access for each lane and a transposition, in place of a gather or a
// scatter for each item:
//
//     lane 0's row:  a0 a1 a2 a3                    item 0:  a0 b0 c0 d0
//     lane 1's row:  b0 b1 b2 b3    <-- transpose   item 1:  a1 b1 c1 d1
//     ...                                    -->    ...
#pragma once

#include "passes/vectorize/lane_builder.hpp"

namespace kiln::passes {

/// Whether the access, whose pointer has that progression, is a tile.
bool is_tile(const ir::Instruction& access, Progression pointer, unsigned lanes);

/// Gives a vector for each item. The rows of lanes outside `mask` are never touched.
ir::Values load_tile(LaneBuilder& out, const Lanes& pointer, ir::Value mask, ir::Type item,
                     ir::Attributes attributes);
void store_tile(LaneBuilder& out, const Lanes& pointer, ir::Value mask, ir::Values items,
                ir::Attributes attributes);

}  // namespace kiln::passes
