#pragma once

#include <span>
#include <vector>

#include "passes/vectorize/lane_builder.hpp"

namespace kiln::passes {

/// Emits an access to memory, a fence or an exchange between lanes, for the lanes of `mask`, which
/// is not empty. `type` is that of the items that it moves. Gives its results.
std::vector<Lanes> emit_effect(LaneBuilder& out, const ir::Instruction& instruction, ir::Type type,
                               std::span<const Lanes> operands, ir::Value mask);

}  // namespace kiln::passes
