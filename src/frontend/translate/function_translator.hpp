#pragma once

#include <llvm/IR/InstVisitor.h>

#include "frontend/translate/structurize.hpp"
#include "frontend/translate/symbols.hpp"
#include "frontend/translate/values.hpp"

namespace kiln::frontend {

/// Translates the body of one function. Expects code that has been scalarised and expanded.
class FunctionTranslator final : private BlockTranslator,
                                 private llvm::InstVisitor<FunctionTranslator, ir::Values> {
 public:
  FunctionTranslator(llvm::Function& source, ir::Builder& build, Symbols& symbols);

  void run(const ir::Values& arguments);

 private:
  /// A sum or difference with a product, as one `mad`, if -ffp-contract=fast allows that. Else
  /// none.
  ir::Value contracted(const llvm::BinaryOperator& sum);

  friend InstVisitor;

  void translate(const llvm::BasicBlock& block) override;
  ir::Values parts(const llvm::Value* value) override;
  void define(const llvm::Value* value, ir::Values parts) override;
  std::pair<ir::Value, std::vector<std::uint32_t>> selector(
      const llvm::SwitchInst& choice) override;

  ir::Value scalar(const llvm::Value* value) { return parts(value).front(); }
  Integer integer(const llvm::Value* value);
  ir::Values operand_parts(const llvm::CallInst& call);
  ir::Values constant_parts(const llvm::Constant& constant);
  ir::Values select(ir::Value condition, ir::Values yes, const ir::Values& no);
  ir::Values call_op(ir::Op op, const llvm::CallInst& call);
  ir::Values call_print(const llvm::CallInst& call);
  ir::Value atomic_word(const llvm::Instruction& access, const llvm::Value* value);
  ir::Values atomic(const llvm::Instruction& access, ir::AtomicOp op, llvm::AtomicOrdering order,
                    const llvm::Value* pointer, const llvm::Value* operand);
  [[noreturn]] static void refuse(const llvm::Instruction& instruction, const std::string& what);

  // Each returns the parts of the instruction's result. LLVM chooses these names.
  // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)
  ir::Values visitInstruction(llvm::Instruction& instruction);
  ir::Values visitBinaryOperator(llvm::BinaryOperator& operation);
  ir::Values visitUnaryOperator(llvm::UnaryOperator& operation);
  ir::Values visitICmpInst(llvm::ICmpInst& comparison);
  ir::Values visitFCmpInst(llvm::FCmpInst& comparison);
  ir::Values visitCastInst(llvm::CastInst& cast);
  ir::Values visitSelectInst(llvm::SelectInst& choice);
  ir::Values visitFreezeInst(llvm::FreezeInst& freeze);
  ir::Values visitExtractValueInst(llvm::ExtractValueInst& extract);
  ir::Values visitInsertValueInst(llvm::InsertValueInst& insert);
  ir::Values visitExtractElementInst(llvm::ExtractElementInst& extract);
  ir::Values visitInsertElementInst(llvm::InsertElementInst& insert);
  ir::Values visitAllocaInst(llvm::AllocaInst& local);
  ir::Values visitGetElementPtrInst(llvm::GetElementPtrInst& address);
  ir::Values visitLoadInst(llvm::LoadInst& load);
  ir::Values visitStoreInst(llvm::StoreInst& store);
  ir::Values visitAtomicRMWInst(llvm::AtomicRMWInst& update);
  ir::Values visitAtomicCmpXchgInst(llvm::AtomicCmpXchgInst& exchange);
  ir::Values visitFenceInst(llvm::FenceInst& fence);
  ir::Values visitCallInst(llvm::CallInst& call);
  ir::Values visitIntrinsicInst(llvm::IntrinsicInst& call);
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

  llvm::Function& source_;
  ir::Builder& build_;
  Symbols& symbols_;
  IntegerBuilder integers_;
  ValueBuilder values_;
  llvm::DenseMap<const llvm::Value*, ir::Values> parts_;
};

}  // namespace kiln::frontend
