#include "frontend/translate/expand_atomics.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// Replaces what `pointer` points to with `next(old)`, by compare-and-exchange on the word that
/// holds it, and returns the old value.
Value* update_in_loop(IRBuilder<>& build, Value* pointer, Type* type, AtomicOrdering order,
                      function_ref<Value*(Value*)> next) {
  const unsigned width = build.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
  Type* word = build.getIntNTy(std::max(width, 32U));
  Value* shift = ConstantInt::get(word, 0);
  if (width < 32) {
    Value* within = build.CreateAnd(build.CreatePtrToInt(pointer, word), 3);
    pointer = build.CreatePtrAdd(pointer, build.CreateNeg(within));
    shift = build.CreateShl(within, 3);
  }

  BasicBlock* before = build.GetInsertBlock();
  BasicBlock* loop = before->splitBasicBlock(build.GetInsertPoint());
  BasicBlock* after = loop->splitBasicBlock(loop->begin());
  loop->getTerminator()->eraseFromParent();
  build.SetInsertPoint(loop);
  PHINode* guess = build.CreatePHI(word, 2);
  Value* old_bits = build.CreateTrunc(build.CreateLShr(guess, shift), build.getIntNTy(width));
  Value* old = build.CreateBitOrPointerCast(old_bits, type);
  Value* change =
      build.CreateXor(old_bits, build.CreateBitOrPointerCast(next(old), old_bits->getType()));
  Value* attempt = build.CreateAtomicCmpXchg(
      pointer, guess,
      build.CreateXor(guess, build.CreateShl(build.CreateZExt(change, word), shift)), {}, order,
      AtomicOrdering::Monotonic);
  guess->addIncoming(ConstantInt::get(word, 0), before);
  guess->addIncoming(build.CreateExtractValue(attempt, 0), loop);
  build.CreateCondBr(build.CreateExtractValue(attempt, 1), after, loop);
  build.SetInsertPoint(&after->front());
  return old;
}

bool is_narrow(const Type* type) { return type->isIntegerTy(8) || type->isIntegerTy(16); }

void expand_update(AtomicRMWInst& update) {
  IRBuilder<> build(&update);
  Value* operand = update.getValOperand();
  if (update.getOperation() == AtomicRMWInst::Sub || update.getOperation() == AtomicRMWInst::FSub) {
    const bool is_float = update.isFloatingPointOperation();
    operand = is_float ? build.CreateFNeg(operand) : build.CreateNeg(operand);
    update.setOperand(1, operand);
    update.setOperation(is_float ? AtomicRMWInst::FAdd : AtomicRMWInst::Add);
  }
  if (atomic_op_for(update.getOperation()) && !is_narrow(update.getType())) return;
  replace(update, update_in_loop(build, update.getPointerOperand(), update.getType(),
                                 update.getOrdering(), [&](Value* old) {
                                   return buildAtomicRMWValue(update.getOperation(), build, old,
                                                              operand);
                                 }));
}

void expand_narrow_exchange(AtomicCmpXchgInst& exchange) {
  Value* expected = exchange.getCompareOperand();
  if (!is_narrow(expected->getType())) return;
  IRBuilder<> build(&exchange);
  Value* old = update_in_loop(build, exchange.getPointerOperand(), expected->getType(),
                              exchange.getMergedOrdering(), [&](Value* found) {
                                return build.CreateSelect(build.CreateICmpEQ(found, expected),
                                                          exchange.getNewValOperand(), found);
                              });
  Value* pair = build.CreateInsertValue(PoisonValue::get(exchange.getType()), old, 0);
  replace(exchange, build.CreateInsertValue(pair, build.CreateICmpEQ(old, expected), 1));
}

void expand_narrow_access(Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access) || !access.isAtomic()) return;
  Type* type = getLoadStoreType(&access);
  if (!is_narrow(type)) return;
  IRBuilder<> build(&access);
  replace(access, update_in_loop(build, getLoadStorePointerOperand(&access), type,
                                 AtomicOrdering::SequentiallyConsistent, [&](Value* old) {
                                   return isa<StoreInst>(access) ? access.getOperand(0) : old;
                                 }));
}

}  // namespace

std::optional<ir::AtomicOp> atomic_op_for(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Xchg: return ir::AtomicOp::exchange;
    case AtomicRMWInst::Add: return ir::AtomicOp::add;
    case AtomicRMWInst::And: return ir::AtomicOp::bit_and;
    case AtomicRMWInst::Or: return ir::AtomicOp::bit_or;
    case AtomicRMWInst::Xor: return ir::AtomicOp::bit_xor;
    case AtomicRMWInst::Min: return ir::AtomicOp::smin;
    case AtomicRMWInst::Max: return ir::AtomicOp::smax;
    case AtomicRMWInst::UMin: return ir::AtomicOp::umin;
    case AtomicRMWInst::UMax: return ir::AtomicOp::umax;
    case AtomicRMWInst::FAdd: return ir::AtomicOp::fadd;
    case AtomicRMWInst::FMin: return ir::AtomicOp::fmin;
    case AtomicRMWInst::FMax: return ir::AtomicOp::fmax;
    default: return std::nullopt;
  }
}

void expand_atomics(Function& function) {
  for_each<AtomicRMWInst>(function, expand_update);
  for_each<AtomicCmpXchgInst>(function, expand_narrow_exchange);
  for_each<Instruction>(function, expand_narrow_access);
}

}  // namespace kiln::frontend
