#pragma once

#include <cstdint>
#include <map>

#include "ir/module.hpp"

namespace kiln::passes {

using BufferPositions = std::map<ir::VariableId, std::uint32_t>;

/// For each buffer, where the arguments hold a pointer into it: a view, or a field of the header
/// that the entry loads for a `within`.
BufferPositions find_buffer_positions(const ir::Module& module);

}  // namespace kiln::passes
