#include "frontend/extract/vtable_uses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/common/vtables.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

constexpr StringLiteral slot_attribute = "kiln.slot";
constexpr StringLiteral read_mark = "kiln.vtable_read";
constexpr StringLiteral type_mark = "kiln.static_type";

/// The address that a value is loaded from, if that is one step from a pointer that an object
/// holds.
const GetElementPtrInst* step_behind(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  const auto* step = load ? dyn_cast<GetElementPtrInst>(load->getPointerOperand()) : nullptr;
  return step && step->getNumIndices() == 1 && isa<LoadInst>(step->getPointerOperand()) ? step
                                                                                        : nullptr;
}

const Value* object_behind(const GetElementPtrInst& step) {
  return cast<LoadInst>(step.getPointerOperand())->getPointerOperand();
}

/// Moves the type from a test of a table, or of a slot in it, to the load that finds the table.
void absorb_type_test(IntrinsicInst& test) {
  if (test.getIntrinsicID() != Intrinsic::type_test &&
      test.getIntrinsicID() != Intrinsic::public_type_test)
    return;
  Value* tested = test.getArgOperand(0);
  if (auto* table = dyn_cast<LoadInst>(getUnderlyingObject(tested, 1))) {
    Metadata* type = cast<MetadataAsValue>(test.getArgOperand(1))->getMetadata();
    table->setMetadata(type_mark, MDNode::get(test.getContext(), type));
  }
  for (User* user : make_early_inc_range(test.users())) {
    if (auto* assumption = dyn_cast<AssumeInst>(user)) assumption->eraseFromParent();
  }
  replace(test, ConstantInt::getTrue(test.getContext()));
  RecursivelyDeleteTriviallyDeadInstructions(tested);
}

void mark_if_virtual(CallBase& call) {
  const GetElementPtrInst* step = step_behind(call.getCalledOperand());
  const auto* slot = step ? dyn_cast<ConstantInt>(step->getOperand(1)) : nullptr;
  if (!slot || object_behind(*step) != object_called(call)) return;
  call.addFnAttr(Attribute::get(call.getContext(), slot_attribute, itostr(slot->getSExtValue())));
}

/// Of the call that is its one user.
const Value* other_argument(const Instruction& argument) {
  const User& call = *argument.user_back();
  return call.getOperand(call.getOperand(0) == &argument ? 1 : 0);
}

bool is_compared_with_known_type(const LoadInst& type) {
  const StringRef user = type.hasOneUse() ? callee_name(*type.user_back()) : "";
  return cpp_abi::is(cpp_abi::Kind::type_comparison, user) &&
         isa<GlobalValue>(other_argument(type));
}

VtableRead kind_of_read(const LoadInst& load) {
  const GetElementPtrInst* step = step_behind(&load);
  if (!step) return VtableRead::none;
  const auto* index = dyn_cast<ConstantInt>(step->getOperand(1));
  const bool counts_bytes = step->getSourceElementType()->isIntegerTy(8);
  if (!index) return counts_bytes && member_type_read(load) ? VtableRead::member : VtableRead::none;

  if (load.getType()->isPointerTy()) {
    if (index->getSExtValue() != AddressPoint::type_slot) return VtableRead::none;
    if (is_compared_with_known_type(load)) return VtableRead::tested_type;
    const bool is_for_library = any_of(load.users(), [](const User* user) {
      return callee_name(*cast<Instruction>(user)).contains("St9type_info");
    });
    return is_for_library ? VtableRead::type : VtableRead::maybe_type;
  }
  const bool moves_object = any_of(load.users(), [&](const User* user) {
    return isa<GetElementPtrInst>(user) && user->getOperand(0) == object_behind(*step);
  });
  return index->isNegative() && moves_object ? VtableRead::offset : VtableRead::none;
}

}  // namespace

void mark_vtable_uses(Function& function) {
  for_each<IntrinsicInst>(function, absorb_type_test);
  for_each<CallBase>(function, mark_if_virtual);
  for_each<LoadInst>(function, [](LoadInst& load) {
    const VtableRead kind = kind_of_read(load);
    if (kind == VtableRead::none) return;
    Constant* number = IRBuilder<>(&load).getInt8(static_cast<std::uint8_t>(kind));
    load.setMetadata(read_mark, MDNode::get(load.getContext(), ConstantAsMetadata::get(number)));
  });
}

std::optional<std::int64_t> slot_called(const CallBase& call) {
  const Attribute slot = call.getAttributes().getFnAttr(slot_attribute);
  return slot.isValid() ? std::optional(std::stoll(slot.getValueAsString().str())) : std::nullopt;
}

const Metadata* static_type(const Value& function) {
  const GetElementPtrInst* step = step_behind(&function);
  const MDNode* mark =
      step ? cast<LoadInst>(step->getPointerOperand())->getMetadata(type_mark) : nullptr;
  return mark ? mark->getOperand(0).get() : nullptr;
}

Value* object_called(const CallBase& call) {
  const unsigned index = !call.arg_empty() && call.hasStructRetAttr() ? 1 : 0;
  return index < call.arg_size() ? call.getArgOperand(index) : nullptr;
}

VtableRead vtable_read(const Instruction& instruction) {
  const MDNode* mark = instruction.getMetadata(read_mark);
  if (!mark || !step_behind(&instruction)) return VtableRead::none;
  return static_cast<VtableRead>(
      mdconst::extract<ConstantInt>(mark->getOperand(0))->getZExtValue());
}

const Value* type_tested_for(const Instruction& read) {
  return vtable_read(read) == VtableRead::tested_type ? other_argument(read) : nullptr;
}

std::int64_t slot_read(const Instruction& load) {
  const DataLayout& data = load.getDataLayout();
  APInt bytes(data.getPointerSizeInBits(), 0);
  step_behind(&load)->accumulateConstantOffset(data, bytes);
  return bytes.getSExtValue() / data.getPointerSize();
}

FunctionType* member_type_read(const Instruction& load) {
  // It meets the pointer to a function that is not virtual.
  const auto* either = load.hasOneUse() ? dyn_cast<PHINode>(load.user_back()) : nullptr;
  if (!either) return nullptr;
  for (const User* user : either->users()) {
    const auto* call = dyn_cast<CallBase>(user);
    if (call && call->getCalledOperand() == either) return call->getFunctionType();
  }
  return nullptr;
}

}  // namespace kiln::frontend
