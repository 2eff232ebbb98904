#pragma once

#include <llvm/IR/Instructions.h>

#include "ir/builder.hpp"

namespace kiln::frontend {

/// What the structurizer leaves to its caller: everything but control flow.
class BlockTranslator {
 public:
  virtual ~BlockTranslator() = default;

  /// Translates what lies between a block's phi nodes and its terminator. That may be a trap.
  virtual void translate(const llvm::BasicBlock& block) = 0;

  /// The scalars that stand for an LLVM value.
  virtual ir::Values parts(const llvm::Value* value) = 0;
  virtual void define(const llvm::Value* value, ir::Values parts) = 0;

  /// An i32 for a switch to go by, and the number that it has for each case.
  virtual std::pair<ir::Value, std::vector<std::uint32_t>> selector(
      const llvm::SwitchInst& choice) = 0;
};

/// Turns a function's graph of blocks into nested regions, copying no block and adding no variable.
/// Expects what make_reducible and normalize_loops leave.
void structurize(llvm::Function& function, BlockTranslator& translator, ir::Builder& build);

}  // namespace kiln::frontend
