// The part of FunctionTranslator that deals with addresses and accesses.
#include "frontend/translate/expand_atomics.hpp"
#include "frontend/translate/function_translator.hpp"
#include "frontend/translate/layout.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {

using ir::Op;
using ir::Value;
using ir::Values;

Values FunctionTranslator::visitAllocaInst(llvm::AllocaInst& local) {
  return {build_.address(symbols_.variable(local))};
}

Values FunctionTranslator::visitGetElementPtrInst(llvm::GetElementPtrInst& address) {
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> steps;
  const unsigned width = source_.getDataLayout().getPointerSizeInBits();
  llvm::APInt constant(width, 0);
  ensure(address.collectOffset(source_.getDataLayout(), width, steps, constant), "sizes are fixed");
  // A product that cannot wrap is widened first, so that passes can take an index apart.
  const unsigned product_width = address.hasNoUnsignedSignedWrap() ? 64 : width;
  const auto sign_extended = [&](const Integer& value, unsigned to) {
    return integers_.resize(value, to, /*is_signed=*/true);
  };
  Value pointer = scalar(address.getPointerOperand());
  for (const auto& [index, size] : steps) {
    const Integer count = sign_extended(sign_extended(integer(index), width), product_width);
    const Integer bytes = integers_.binary(llvm::Instruction::Mul, count,
                                           integers_.constant(size.sext(product_width)));
    pointer = build_.op(Op::offset, {pointer, sign_extended(bytes, 64).limbs[0]});
  }
  return {build_.offset(pointer, constant.getSExtValue())};
}

namespace {

ir::Attributes attributes_of(const auto& access) {
  return {.alignment = static_cast<std::uint32_t>(access.getAlign().value()),
          .is_volatile = access.isVolatile()};
}

ir::Order order_of(llvm::AtomicOrdering order) {
  switch (order) {
    case llvm::AtomicOrdering::Acquire: return ir::Order::acquire;
    case llvm::AtomicOrdering::Release: return ir::Order::release;
    case llvm::AtomicOrdering::AcquireRelease: return ir::Order::acquire_release;
    case llvm::AtomicOrdering::SequentiallyConsistent: return ir::Order::sequential;
    default: return ir::Order::relaxed;
  }
}

}  // namespace

Values FunctionTranslator::visitLoadInst(llvm::LoadInst& load) {
  if (load.isAtomic()) {
    return atomic(load, ir::AtomicOp::read, load.getOrdering(), load.getPointerOperand(),
                  llvm::Constant::getNullValue(load.getType()));
  }
  return values_.load(load.getType(), scalar(load.getPointerOperand()), attributes_of(load));
}

Values FunctionTranslator::visitStoreInst(llvm::StoreInst& store) {
  const llvm::Value* value = store.getValueOperand();
  if (store.isAtomic()) {
    atomic(store, ir::AtomicOp::exchange, store.getOrdering(), store.getPointerOperand(), value);
    return {};
  }
  const Value pointer = scalar(store.getPointerOperand());
  values_.store(value->getType(), pointer, parts(value), attributes_of(store));
  return {};
}

Value FunctionTranslator::atomic_word(const llvm::Instruction& access, const llvm::Value* value) {
  const Integer bits = integer(value);
  if (bits.width > 64) refuse(access, "an atomic access of more than 64 bits");
  return bits.limbs[0];
}

Values FunctionTranslator::atomic(const llvm::Instruction& access, ir::AtomicOp op,
                                  llvm::AtomicOrdering order, const llvm::Value* pointer,
                                  const llvm::Value* operand) {
  const bool on_floats = op >= ir::AtomicOp::fadd;
  const Value value = on_floats ? scalar(operand) : atomic_word(access, operand);
  const ir::Type type = build_.type(value);
  const Values old = build_
                         .append({Op::atomic,
                                  {scalar(pointer), value},
                                  static_cast<std::uint32_t>(op),
                                  {.alignment = byte_size(type), .order = order_of(order)}},
                                 {type})
                         .results;
  return on_floats ? old : values_.from_bits(operand->getType(), {old, bit_width(type)});
}

Values FunctionTranslator::visitAtomicRMWInst(llvm::AtomicRMWInst& update) {
  return atomic(update, *atomic_op_for(update.getOperation()), update.getOrdering(),
                update.getPointerOperand(), update.getValOperand());
}

Values FunctionTranslator::visitAtomicCmpXchgInst(llvm::AtomicCmpXchgInst& exchange) {
  const Value expected = atomic_word(exchange, exchange.getCompareOperand());
  const ir::Type type = build_.type(expected);
  const Value old =
      build_.op(Op::compare_exchange,
                {scalar(exchange.getPointerOperand()), expected,
                 atomic_word(exchange, exchange.getNewValOperand())},
                {.alignment = byte_size(type), .order = order_of(exchange.getMergedOrdering())});
  return {values_.from_bits(exchange.getCompareOperand()->getType(), {{old}, bit_width(type)})[0],
          build_.op(Op::eq, {old, expected})};
}

Values FunctionTranslator::visitFenceInst(llvm::FenceInst& fence) {
  if (fence.getSyncScopeID() != llvm::SyncScope::SingleThread) {
    build_.append({.op = Op::fence, .attributes = {.order = order_of(fence.getOrdering())}});
  }
  return {};
}

}  // namespace kiln::frontend
