#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::wasm {

/// Expects an entry that runs a piece of a row, with its variables placed. Adds a new one, which
/// runs a range of the launch's indices, counted with x fastest. Its parameters are the first index
/// and one past the last, as f64, since JavaScript passes those for nothing; then the data and the
/// stack. The range is not empty.
void walk_rows(ir::Module& module, std::uint32_t header_offset);

}  // namespace kiln::wasm
