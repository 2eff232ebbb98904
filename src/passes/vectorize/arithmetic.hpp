#pragma once

#include <span>

#include "passes/vectorize/lane_builder.hpp"

namespace kiln::passes {

/// Emits a pure operation, whose scalar result has `type`, for all lanes. It is safe whatever the
/// inactive lanes hold, and makes no promise about wrapping, since those lanes would not keep it.
Lanes emit_arithmetic(LaneBuilder& out, const ir::Instruction& instruction, ir::Type type,
                      const Derivation& derivation, std::span<const Lanes> operands);

}  // namespace kiln::passes
