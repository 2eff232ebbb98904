#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "ir/instruction.hpp"

namespace kiln::frontend {

std::optional<ir::AtomicOp> atomic_op_for(llvm::AtomicRMWInst::BinOp operation);

/// Afterwards every atomic access is of 32 or 64 bits, and every update has an AtomicOp.
void expand_atomics(llvm::Function& function);

}  // namespace kiln::frontend
