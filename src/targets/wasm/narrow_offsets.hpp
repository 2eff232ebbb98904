#pragma once

#include "passes/pass.hpp"

namespace kiln::wasm {

/// For addresses that wrap at 2^32, where only the low word of an offset matters. Works out each
/// offset, and each other `low_word`, with 32-bit arithmetic. Each `offset` is then by the `sext`
/// of an i32, which simplifying may undo. The 64-bit arithmetic stays, for whatever else needs it.
void narrow_offsets(ir::Module& module);

}  // namespace kiln::wasm

namespace kiln::passes {
KILN_PASS(wasm::narrow_offsets);
}  // namespace kiln::passes
