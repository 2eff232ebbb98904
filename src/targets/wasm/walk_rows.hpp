#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::wasm {

/// The entry runs a piece of a row, and its variables are placed. This adds a new entry, which
/// runs a range of the launch's indices, counted with x fastest. Its parameters are the first index
/// and one past the last, as f64, since JavaScript passes those for nothing; then the data and the
/// stack. The range is not empty.
void walk_rows(ir::Module& module, std::uint32_t header_offset);

}  // namespace kiln::wasm

namespace kiln::passes {
KILN_PASS(wasm::walk_rows, .expects = {no_launch_index});
}  // namespace kiln::passes
