#include "frontend/translate/expand_atomics.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// A number in memory, and the aligned word that holds it, or the number's own bits if it is wider.
class Cell {
 public:
  Cell(IRBuilder<>& build, Value* pointer, Type* type)
      : build_(build),
        pointer_(pointer),
        type_(type),
        bits_(build.getIntNTy(build.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type))),
        word_(build.getIntNTy(std::max(bits_->getBitWidth(), 32U))),
        shift_(ConstantInt::get(word_, 0)) {
    if (bits_ == word_) return;
    Value* within = build.CreateAnd(build.CreatePtrToInt(pointer, word_), 3);
    pointer_ = build.CreatePtrAdd(pointer, build.CreateNeg(within));
    shift_ = build.CreateShl(within, 3);
  }

  Value* load_word(AtomicOrdering order) const {
    LoadInst* load = build_.CreateAlignedLoad(word_, pointer_, Align(word_->getBitWidth() / 8));
    load->setAtomic(order);
    return load;
  }

  Value* number_in(Value* word) const {
    return build_.CreateBitOrPointerCast(bits_in(word), type_);
  }

  /// One attempt to put `number` in place of the one in `word`. Gives the word that was there, and
  /// whether it was that one.
  std::pair<Value*, Value*> try_to_replace(Value* word, Value* number, AtomicOrdering order) const {
    Value* change = build_.CreateXor(bits_in(word), build_.CreateBitOrPointerCast(number, bits_));
    Value* changed =
        build_.CreateXor(word, build_.CreateShl(build_.CreateZExt(change, word_), shift_));
    Value* attempt =
        build_.CreateAtomicCmpXchg(pointer_, word, changed, {}, order, AtomicOrdering::Monotonic);
    return {build_.CreateExtractValue(attempt, 0), build_.CreateExtractValue(attempt, 1)};
  }

 private:
  Value* bits_in(Value* word) const {
    return build_.CreateTrunc(build_.CreateLShr(word, shift_), bits_);
  }

  IRBuilder<>& build_;
  Value* pointer_;
  Type* type_;
  IntegerType* bits_;
  IntegerType* word_;
  Value* shift_;
};

/// Replaces what `pointer` points to with `next(old)`, by compare-and-exchange on the word that
/// holds it, and returns the old value.
Value* update_in_loop(IRBuilder<>& build, Value* pointer, Type* type, AtomicOrdering order,
                      function_ref<Value*(Value*)> next) {
  const Cell cell(build, pointer, type);
  Value* first_guess = cell.load_word(AtomicOrdering::Monotonic);
  BasicBlock* before = build.GetInsertBlock();
  BasicBlock* loop = before->splitBasicBlock(build.GetInsertPoint());
  BasicBlock* after = loop->splitBasicBlock(loop->begin());
  loop->getTerminator()->eraseFromParent();
  build.SetInsertPoint(loop);
  PHINode* guess = build.CreatePHI(first_guess->getType(), 2);
  Value* old = cell.number_in(guess);
  const auto [found, has_succeeded] = cell.try_to_replace(guess, next(old), order);
  guess->addIncoming(first_guess, before);
  guess->addIncoming(found, loop);
  build.CreateCondBr(has_succeeded, after, loop);
  build.SetInsertPoint(&after->front());
  return old;
}

bool is_narrow(const Type* type) {
  return type->isIntegerTy(8) || type->isIntegerTy(16) || type->isHalfTy();
}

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
  const AtomicOrdering order = exchange.getMergedOrdering();
  const auto next = [&](Value* found) {
    return build.CreateSelect(build.CreateICmpEQ(found, expected), exchange.getNewValOperand(),
                              found);
  };
  Value* old = nullptr;
  Value* has_succeeded = nullptr;
  if (exchange.isWeak()) {  // It may fail because the rest of the word has changed.
    const Cell cell(build, exchange.getPointerOperand(), expected->getType());
    Value* word = cell.load_word(AtomicOrdering::Monotonic);
    const auto [found, is_same] = cell.try_to_replace(word, next(cell.number_in(word)), order);
    old = cell.number_in(found);
    has_succeeded = build.CreateAnd(is_same, build.CreateICmpEQ(old, expected));
  } else {
    old = update_in_loop(build, exchange.getPointerOperand(), expected->getType(), order, next);
    has_succeeded = build.CreateICmpEQ(old, expected);
  }
  Value* pair = build.CreateInsertValue(PoisonValue::get(exchange.getType()), old, 0);
  replace(exchange, build.CreateInsertValue(pair, has_succeeded, 1));
}

void expand_narrow_access(Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access) || !access.isAtomic()) return;
  Type* type = getLoadStoreType(&access);
  if (!is_narrow(type)) return;
  IRBuilder<> build(&access);
  Value* pointer = getLoadStorePointerOperand(&access);
  if (const auto* load = dyn_cast<LoadInst>(&access)) {
    const Cell cell(build, pointer, type);
    return replace(access, cell.number_in(cell.load_word(load->getOrdering())));
  }
  replace(access, update_in_loop(build, pointer, type, AtomicOrdering::SequentiallyConsistent,
                                 [&](Value* /*old*/) { return access.getOperand(0); }));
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
