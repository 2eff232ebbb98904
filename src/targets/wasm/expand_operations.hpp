#pragma once

#include "passes/pass.hpp"
#include "targets/wasm/target.hpp"

namespace kiln::wasm {

/// For VectorTarget: whether WebAssembly has the operation on vectors, or the pass below builds it.
bool computes_on_vectors(ir::Op op, ir::Type result, ir::Type last_operand);

/// Builds the operations that WebAssembly lacks from those that it has, and gives each division a
/// divisor that cannot trap. Pointers in memory become i64, and the sources of a `permute` become
/// those of its four bytes.
void expand_operations(ir::Module& module, const Target& target);

/// The same for `umul_high` alone, which folding makes of a division by a constant. It is the only
/// such operation that folding brings back. Returns whether there was any.
bool expand_high_products(ir::Module& module, const Target& target);

}  // namespace kiln::wasm

namespace kiln::passes {
KILN_PASS(wasm::expand_operations);
KILN_PASS(wasm::expand_high_products);
}  // namespace kiln::passes
