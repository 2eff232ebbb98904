#include "frontend/lower/dispatch.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/ModRef.h>

#include <functional>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/common/vtables.hpp"
#include "frontend/extract/vtable_uses.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// For each answer, the symbols that call for it.
template <class Answer>
using Cases = MapVector<Answer, SmallVector<Constant*>>;

void end_with_unknown_code(IRBuilder<>& build, Value* subject) {
  Module& module = *build.GetInsertBlock()->getModule();
  CallInst* call = build.CreateCall(
      module.getOrInsertFunction(unknown_code_marker, build.getVoidTy(), build.getPtrTy()),
      subject);
  call->setDoesNotReturn();
  call->setCannotMerge();
  build.CreateUnreachable();
}

/// Replaces an instruction with `emit(build, answer)` for the case that has the subject. If none
/// has, it is `otherwise`, which may be the instruction itself, or else a fault.
template <class Answer>
void replace_with_cases(Instruction& old, Value* subject, const Cases<Answer>& cases, auto emit,
                        Value* otherwise = nullptr) {
  BasicBlock* before = old.getParent();
  BasicBlock* after = before->splitBasicBlock(&old);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> build(&old);
  PHINode* result = old.use_empty() ? nullptr : build.CreatePHI(old.getType(), cases.size());
  const auto add_block = [&] {
    return BasicBlock::Create(old.getContext(), "", old.getFunction(), after);
  };
  const auto finish = [&](Value* value) {
    if (result) result->addIncoming(value, build.GetInsertBlock());
    build.CreateBr(after);
  };
  build.SetInsertPoint(before);
  for (const auto& [answer, symbols] : cases) {
    SmallVector<Value*> matches;
    for (Constant* symbol : symbols) matches.push_back(build.CreateICmpEQ(subject, symbol));
    BasicBlock* yes = add_block();
    BasicBlock* no = add_block();
    build.CreateCondBr(build.CreateOr(matches), yes, no);
    build.SetInsertPoint(yes);
    finish(emit(build, answer));
    build.SetInsertPoint(no);
  }
  if (otherwise == &old) otherwise = build.Insert(old.clone());
  otherwise ? finish(otherwise) : end_with_unknown_code(build, subject);
  const bool has_value = result && result->getNumIncomingValues() != 0;
  replace(old,
          has_value || !result ? static_cast<Value*>(result) : PoisonValue::get(old.getType()));
  if (result && !has_value) result->eraseFromParent();
}

Value* table_of(Value* object, Instruction& before) {
  IRBuilder<> build(&before);
  return build.CreateLoad(build.getPtrTy(), object);
}

void answer_cast(CallInst& call, ArrayRef<AddressPoint> points) {
  constexpr std::int64_t fails = INT32_MIN;
  Cases<std::int64_t> cases;
  for (const AddressPoint& point : points) {
    const Cast cast = cast_at(point, call.getArgOperand(1), call.getArgOperand(2));
    if (cast.applies) cases[cast.distance.value_or(fails)].push_back(point.address());
  }
  Value* object = call.getArgOperand(0);
  const auto moved = [&](IRBuilder<>& build, std::int64_t distance) -> Value* {
    if (distance == fails) return Constant::getNullValue(call.getType());
    return build.CreateInBoundsPtrAdd(object, ConstantInt::getSigned(build.getInt32Ty(), distance));
  };
  replace_with_cases(call, table_of(object, call), cases, moved);
}

/// Type information that equals no other.
Constant* nameless_type(Module& module) {
  const auto add = [&](Constant* value) {
    return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                              GlobalValue::InternalLinkage, value);
  };
  Constant* name = add(ConstantDataArray::getString(module.getContext(), ""));
  return add(ConstantStruct::getAnon({Constant::getNullValue(name->getType()), name}));
}

/// For a table that is not among the kernel's, if there is one answer.
Value* usual_answer(LoadInst& load) {
  if (vtable_read(load) == VtableRead::maybe_type) return &load;
  if (!load.getModule()->getNamedGlobal(host_targets_name)) return nullptr;
  if (vtable_read(load) == VtableRead::tested_type) return nameless_type(*load.getModule());
  return slot_read(load) == AddressPoint::top_slot ? Constant::getNullValue(load.getType())
                                                   : nullptr;
}

void answer_fixed_read(LoadInst& load, ArrayRef<AddressPoint> points) {
  auto& step = *cast<GetElementPtrInst>(load.getPointerOperand());
  const std::int64_t slot = slot_read(load);
  Value* usual = usual_answer(load);
  const Value* tested = usual ? type_tested_for(load) : nullptr;
  Cases<Constant*> cases;
  for (const AddressPoint& point : points) {
    Constant* entry = point.entry(slot);
    if (entry && load.getType()->isIntegerTy()) {
      entry = ConstantInt::getSigned(load.getType(), point.number(slot));
    }
    if (tested && entry != tested) continue;
    if (entry && entry != usual) cases[entry].push_back(point.address());
  }
  if (usual == &load && cases.empty()) return;
  replace_with_cases(
      load, step.getPointerOperand(), cases, [](IRBuilder<>&, Constant* entry) { return entry; },
      usual);
}

void answer_member_read(LoadInst& load, ArrayRef<AddressPoint> points) {
  auto& step = *cast<GetElementPtrInst>(load.getPointerOperand());
  const FunctionType* type = member_type_read(load);
  Cases<const AddressPoint*> cases;
  for (const AddressPoint& point : points) {
    const auto fits = [&](std::int64_t slot) { return point.function(slot, type) != nullptr; };
    if (any_of(seq(point.function_count()), fits)) cases[&point].push_back(point.address());
  }
  const auto pick = [&](IRBuilder<>& build, const AddressPoint* point) {
    Value* offset = step.getOperand(1);
    Value* chosen = Constant::getNullValue(load.getType());
    for (const std::int64_t slot : seq(point->function_count())) {
      Function* target = point->function(slot, type);
      if (!target) continue;
      Value* own =
          ConstantInt::get(offset->getType(), slot * load.getDataLayout().getPointerSize());
      chosen = build.CreateSelect(build.CreateICmpEQ(offset, own), target, chosen);
    }
    return chosen;
  };
  replace_with_cases(load, step.getPointerOperand(), cases, pick);
}

/// A tree has more leaves than other nodes, so the targets that make such a call again come last.
Cases<Function*> with_leaves_first(const Cases<Function*>& cases, const FunctionType* type) {
  const auto calls_again = [&](const Instruction& each) {
    const auto* call = dyn_cast<CallInst>(&each);
    return call && call->getFunctionType() == type &&
           (call->isIndirectCall() || cases.contains(call->getCalledFunction()));
  };
  Cases<Function*> ordered;
  for (const bool is_leaf : {true, false}) {
    for (const auto& each : cases) {
      if (none_of(instructions(*each.first), calls_again) == is_leaf) ordered.insert(each);
    }
  }
  return ordered;
}

void dispatch(CallInst& call, ArrayRef<AddressPoint> points, ArrayRef<Function*> pointees,
              bool meets_host) {
  const std::optional<std::int64_t> slot = slot_called(call);
  Cases<Function*> cases;
  for (const AddressPoint& point : slot ? points : ArrayRef<AddressPoint>()) {
    Function* target = point.function(*slot, call.getFunctionType());
    if (target) cases[target].push_back(point.address());
  }
  for (Function* target : slot ? ArrayRef<Function*>() : pointees) {
    if (target->getFunctionType() == call.getFunctionType()) cases[target].push_back(target);
  }
  const auto call_directly = [&](IRBuilder<>& build, Function* target) {
    CallInst* direct = build.Insert(cast<CallInst>(call.clone()));
    direct->setCalledFunction(target);
    if (cases.size() > 1 || meets_host) {
      direct->addFnAttr(Attribute::get(call.getContext(), uncertain_attribute));
      direct->setIsNoInline();
    }
    return direct;
  };
  Value* subject = slot ? table_of(object_called(call), call) : call.getCalledOperand();
  replace_with_cases(call, subject, with_leaves_first(cases, call.getFunctionType()),
                     call_directly);
}

/// The functions in it are then free to change, or to go.
void reduce_to_symbol(GlobalVariable& table) {
  table.setInitializer(nullptr);
  table.setLinkage(GlobalValue::ExternalLinkage);
}

void stand_in_for(Function& function) {
  auto* symbol = new GlobalVariable(*function.getParent(), Type::getInt8Ty(function.getContext()),
                                    /*isConstant=*/true, GlobalValue::ExternalLinkage, nullptr);
  symbol->addAttribute(symbol_attribute,
                       function.getFnAttribute(symbol_attribute).getValueAsString());
  function.replaceUsesWithIf(symbol, [](Use& use) {
    const auto* call = dyn_cast<CallBase>(use.getUser());
    return !call || !call->isCallee(&use);
  });
}

}  // namespace

void answer_class_queries(Module& module) {
  const std::vector<AddressPoint> points = address_points(module);
  for (CallInst* call : calls_to(module, cpp_abi::dynamic_cast_function))
    answer_cast(*call, points);
  for (Function& function : module) {
    for_each<LoadInst>(function, [&](LoadInst& load) {
      const VtableRead read = vtable_read(load);
      if (read == VtableRead::none) return;
      read == VtableRead::member ? answer_member_read(load, points)
                                 : answer_fixed_read(load, points);
    });
  }
}

bool dispatch_indirect_calls(Module& module) {
  const std::vector<AddressPoint> points = address_points(module);
  std::vector<Function*> pointees;
  for (Function& function : module) {
    if (function.hasFnAttribute(symbol_attribute) && is_pointed_to(function)) {
      pointees.push_back(&function);
    }
  }
  GlobalVariable* kept = module.getNamedGlobal(host_targets_name);
  bool changed = !points.empty() || !pointees.empty();
  for (Function& function : module) {
    for_each<CallInst>(function, [&](CallInst& call) {
      if (!call.isIndirectCall()) return;
      dispatch(call, points, pointees, kept != nullptr);
      changed = true;
    });
  }
  if (kept) kept->eraseFromParent();
  for (const AddressPoint& point : points) reduce_to_symbol(*point.table);
  for (Function* function : pointees) stand_in_for(*function);
  return changed;
}

bool settle_uncertain_calls(Module& module) {
  bool changed = false;
  for (Function& function : module) {
    for_each<CallInst>(function, [&](CallInst& call) {
      if (!is_uncertain(call)) return;
      changed = true;
      call.removeFnAttr(uncertain_attribute);
      call.removeFnAttr(Attribute::NoInline);
    });
  }
  // Or else each function that dispatches would seem to change all memory.
  if (Function* trap = changed ? module.getFunction(trap_function) : nullptr) {
    trap->setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
  }
  return changed;
}

void trap_at_unknown_code(Module& module) {
  for (CallInst* call : calls_to(module, unknown_code_marker)) {
    trap_at(*call,
            "a pointer to a function, or an object with virtual functions, is none that the kernel "
            "can use. It may be null or destroyed, kilnc may not have its source, or the call may "
            "destroy something that the host made");
  }
}

}  // namespace kiln::frontend
