#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::frontend {

/// Plain arithmetic, at any width, that gives the intrinsic's result. Null if it needs none.
llvm::Value* expand_integer_intrinsic(llvm::IRBuilder<>& build, llvm::IntrinsicInst& call);

}  // namespace kiln::frontend
