#include "frontend/rules/origins.hpp"

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "image/thread_memory.hpp"

namespace kiln::frontend {

using namespace llvm;

namespace {

Origins only(unsigned origin) {
  Origins set;
  set.set(origin);
  return set;
}

}  // namespace

OriginAnalysis::OriginAnalysis(const std::vector<Function*>& functions, const Arguments& arguments)
    : arguments_(arguments), data_(functions.front()->getDataLayout()) {
  contents_.resize(first_object);
  objects_.resize(first_object);
  contents_[buffer_memory] = only(plain_data);
  contents_[mirror_memory] = only(mirror_memory);
  if (!functions.front()->arg_empty()) {
    entry_parameter_ = functions.front()->getArg(0);
    values_[entry_parameter_] = only(argument_memory);
  }
  do {
    changed_ = false;
    for (const Function* function : functions) {
      for (const Instruction& instruction : instructions(*function)) visit(instruction);
    }
  } while (changed_);
}

Origins OriginAnalysis::of(const Value* value) {
  if (isa<GlobalValue>(value) && value->getName() == thread_memory::heap.symbol)
    return only(heap_memory);
  if (isa<AllocaInst, GlobalValue>(value)) return only(number(value));
  const auto* constant = dyn_cast<Constant>(value);
  if (!constant) return values_.lookup(value);
  Origins set;
  if (isa<ConstantExpr>(constant) &&
      cast<ConstantExpr>(constant)->getOpcode() == Instruction::IntToPtr) {
    set.set(plain_data);
  }
  for (const Value* operand : constant->operand_values()) set |= of(operand);
  return set;
}

bool OriginAnalysis::is_symbol(unsigned origin) const {
  const auto* global = dyn_cast_or_null<GlobalVariable>(objects_[origin]);
  return global && global->hasAttribute(symbol_attribute);
}

unsigned OriginAnalysis::number(const Value* object) {
  const auto [entry, added] = numbers_.try_emplace(object, objects_.size());
  const unsigned origin = entry->second;
  if (added) {
    objects_.push_back(object);
    contents_.emplace_back();
    const auto* global = dyn_cast<GlobalVariable>(object);
    if (global && global->hasInitializer()) contents_[origin] = of(global->getInitializer());
  }
  return origin;
}

bool OriginAnalysis::can_hold_pointer(Type* type) const {
  return type->isSized() && !type->isFloatingPointTy() &&
         data_.getTypeStoreSize(type) >= data_.getPointerSize();
}

void OriginAnalysis::flow(const Value* to, const Origins& from) {
  if (!from.empty()) changed_ |= values_[to] |= from;
}

Origins OriginAnalysis::argument_bytes(const Value* pointer,
                                       std::optional<std::uint64_t> size) const {
  APInt offset(data_.getIndexTypeSizeInBits(pointer->getType()), 0);
  const bool known = size && entry_parameter_ == pointer->stripAndAccumulateConstantOffsets(
                                                     data_, offset, /*AllowNonInbounds=*/true);
  const auto overlaps = [&](std::uint64_t start) {
    return !known || (start < offset.getZExtValue() + *size &&
                      offset.getZExtValue() < start + data_.getPointerSize());
  };
  Origins set = only(plain_data);
  if (any_of(arguments_.layout.views, overlaps)) set.set(view_handle);
  for (const ByteRange& range : arguments_.host_pointers) {
    if (overlaps(range.offset)) set.set(host_pointer);
  }
  return set;
}

Origins OriginAnalysis::read(const Value* pointer, std::optional<std::uint64_t> size) {
  Origins set;
  for (const unsigned origin : of(pointer)) {
    set |= origin == argument_memory ? argument_bytes(pointer, size) : contents_[origin];
  }
  return set;
}

void OriginAnalysis::write(const Value* pointer, const Origins& set) {
  for (const unsigned origin : of(pointer)) {
    if (origin == buffer_memory) {  // Then a view that is read back is a view in a buffer.
      Origins stored = set;
      stored.reset(view_handle);
      changed_ |= contents_[origin] |= stored;
    } else if (origin >= heap_memory) {
      changed_ |= contents_[origin] |= set;
    }
  }
}

void OriginAnalysis::visit(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction)) return visit_call(*call);
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    return write(store->getPointerOperand(), of(store->getValueOperand()));
  }
  if (isa<ReturnInst>(instruction) && instruction.getNumOperands() == 1) {
    return flow(instruction.getFunction(), of(instruction.getOperand(0)));
  }
  if (!can_hold_pointer(instruction.getType()) || isa<AllocaInst>(instruction)) return;
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    const Value* pointer = instruction.getOperand(0);
    for (const Value* stored : drop_begin(instruction.operand_values())) write(pointer, of(stored));
    return flow(&instruction, read(pointer, data_.getTypeStoreSize(instruction.getType())));
  }
  if (isa<GetElementPtrInst>(instruction)) return flow(&instruction, of(instruction.getOperand(0)));
  const bool is_distance = instruction.getOpcode() == Instruction::Sub &&
                           isa<PtrToIntOperator>(instruction.getOperand(1));
  if (is_distance) return;
  for (const Value* operand : instruction.operand_values()) flow(&instruction, of(operand));
}

void OriginAnalysis::visit_call(const CallInst& call) {
  const Function* callee = call.getCalledFunction();
  if (!callee) return;
  if (!callee->isDeclaration()) {
    for (const auto& [parameter, argument] : zip(callee->args(), call.args())) {
      flow(&parameter, of(argument));
    }
    return flow(&call, values_.lookup(callee));
  }
  if (const auto* transfer = dyn_cast<MemTransferInst>(&call)) {
    std::optional<std::uint64_t> size;
    if (const auto length = transfer->getLengthInBytes()) size = length->getZExtValue();
    return write(transfer->getRawDest(), read(transfer->getRawSource(), size));
  }
  if (callee->getName() == "kiln_view_address") return flow(&call, only(buffer_memory));
  if (callee->getName() == mirror_address_function) return flow(&call, only(mirror_memory));
  if (callee->getName() == "posix_memalign") return write(call.getArgOperand(0), only(heap_memory));
  if (uses_heap(callee->getName())) return flow(&call, only(heap_memory));
  if (call.getType()->isPointerTy() && !call.arg_empty()) flow(&call, of(call.getArgOperand(0)));
}

SmallVector<const Use*> dereferenced_by(const Instruction& instruction) {
  if (isa<StoreInst>(instruction))
    return {&instruction.getOperandUse(StoreInst::getPointerOperandIndex())};
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return {&instruction.getOperandUse(0)};
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || !call->getCalledFunction() || !call->getCalledFunction()->isDeclaration() ||
      call->doesNotAccessMemory() || call->isDroppable() || call->isLifetimeStartOrEnd() ||
      callee_name(*call) == unknown_code_marker || callee_name(*call).starts_with("llvm.stack")) {
    return {};
  }
  SmallVector<const Use*> pointers;
  for (const Use& argument : call->args()) {
    if (argument->getType()->isPointerTy()) pointers.push_back(&argument);
  }
  return pointers;
}

SmallVector<const Use*> written_by(const Instruction& instruction) {
  if (isa<LoadInst>(instruction) || !instruction.mayWriteToMemory() ||
      prints(callee_name(instruction))) {
    return {};
  }
  SmallVector<const Use*> pointers = dereferenced_by(instruction);
  // The functions of <cstring> that write do so through their first pointer, and return one.
  const bool copies = isa<MemIntrinsic>(instruction) || instruction.getType()->isPointerTy();
  if (copies && !pointers.empty()) pointers.truncate(1);
  return pointers;
}

}  // namespace kiln::frontend
