#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::frontend {

/// Simpler code, or a call to a builtin, that gives the instruction's result. Null if it needs
/// none.
llvm::Value* expand_float_operation(llvm::IRBuilder<>& build, llvm::Instruction& instruction);

}  // namespace kiln::frontend
