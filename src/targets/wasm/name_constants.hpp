#pragma once

#include "passes/pass.hpp"

namespace kiln::wasm {

/// Makes each constant vector that a loop uses a `broadcast` at the start of its function. Engines
/// build one where it stands, in several instructions, and move nothing out of loops. Simplifying
/// undoes this.
void name_constants(ir::Module& module);

}  // namespace kiln::wasm

namespace kiln::passes {
KILN_PASS(wasm::name_constants);
}  // namespace kiln::passes
