#include "frontend/lower/thread_state.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ReplaceConstant.h>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "image/thread_memory.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

using Needs = MapVector<Function*, SetVector<GlobalVariable*>>;

/// The globals whose contents hold the address of this one.
void add_holders(Constant& held, SetVector<GlobalVariable*>& holders) {
  for (User* user : held.users()) {
    if (auto* global = dyn_cast<GlobalVariable>(user)) {
      holders.insert(global);
    } else if (auto* constant = dyn_cast<Constant>(user)) {
      add_holders(*constant, holders);
    }
  }
}

void add_need(Function& function, GlobalVariable& global, const Function& entry, Needs& needs) {
  if (&function == &entry || !needs[&function].insert(&global)) return;
  for (User* user : function.users()) {
    if (auto* call = dyn_cast<CallInst>(user)) add_need(*call->getFunction(), global, entry, needs);
  }
}

/// Gives it a parameter for each global, and its calls those globals.
Function& with_parameters(Function& old, ArrayRef<GlobalVariable*> globals) {
  SmallVector<Type*> types(old.getFunctionType()->params());
  types.append(globals.size(), PointerType::getUnqual(old.getContext()));
  Function& function = *Function::Create(FunctionType::get(old.getReturnType(), types, false),
                                         old.getLinkage(), "", old.getParent());
  function.setAttributes(old.getAttributes());
  function.copyMetadata(&old, 0);
  function.splice(function.end(), &old);
  for (const auto [from, to] : zip(old.args(), function.args())) from.replaceAllUsesWith(&to);
  for (User* user : make_early_inc_range(old.users())) {
    auto* call = dyn_cast<CallInst>(user);
    if (!call) continue;
    SmallVector<Value*> arguments(call->arg_begin(), call->arg_begin() + old.arg_size());
    append_range(arguments, globals);
    replace(*call, IRBuilder<>(call).CreateCall(&function, arguments));
  }
  old.removeDeadConstantUsers();
  old.eraseFromParent();
  return function;
}

void replace_in(const Function& function, GlobalVariable& global, Value* value) {
  global.replaceUsesWithIf(value, [&](const Use& use) {
    const auto* user = dyn_cast<Instruction>(use.getUser());
    return user && user->getFunction() == &function;
  });
}

}  // namespace

ThreadState::ThreadState(Function& entry) : entry_(entry), start_(entry.getContext()) {
  BasicBlock& body = entry.getEntryBlock();
  BasicBlock* start = BasicBlock::Create(entry.getContext(), "", &entry, &body);
  start_.SetInsertPoint(BranchInst::Create(&body, start));
  for (Instruction& each : make_early_inc_range(body)) {
    const auto* local = dyn_cast<AllocaInst>(&each);
    if (local && isa<ConstantInt>(local->getArraySize())) each.moveBefore(start_.GetInsertPoint());
  }
}

bool ThreadState::is_at_start(const Use& use) const {
  return cast<Instruction>(use.getUser())->getParent() == start_.GetInsertBlock();
}

Constant* ThreadState::share(Value* value) {
  auto* stand_in = new GlobalVariable(*entry_.getParent(), start_.getInt8Ty(), /*isConstant=*/false,
                                      GlobalValue::ExternalWeakLinkage, nullptr, "shared_value");
  if (value->getType()->isPointerTy()) {
    shared_[stand_in] = value;
    return stand_in;
  }
  shared_[stand_in] = start_.CreateIntToPtr(value, start_.getPtrTy());
  return ConstantExpr::getPtrToInt(stand_in, value->getType());
}

void ThreadState::give_symbols_values(const Arguments& arguments) {
  for (GlobalVariable& symbol : make_early_inc_range(entry_.getParent()->globals())) {
    const std::optional<std::uint32_t> number = symbol_number(symbol);
    if (!number) continue;
    if (arguments.has_host_symbols) {
      const std::uint32_t offset =
          arguments.layout.symbols.offset + *number * sizeof(std::uint64_t);
      shared_[&symbol] = start_.CreateLoad(
          start_.getPtrTy(), start_.CreatePtrAdd(entry_.getArg(0), start_.getInt64(offset)));
    } else {
      symbol.replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(start_.getIntPtrTy(entry_.getDataLayout()), made_up_address(*number)),
          symbol.getType()));
      symbol.eraseFromParent();
    }
  }
}

void ThreadState::share_group() {
  for (Function& function : *entry_.getParent()) {
    if (&function == &entry_) continue;
    for_each<CallInst>(function, [&](CallInst& call) {
      if (needs_group(callee_name(call))) replace(call, share(start_.Insert(call.clone())));
    });
  }
}

void ThreadState::share_thread_memory() {
  for (const thread_memory::Part& part : {thread_memory::stack, thread_memory::heap}) {
    GlobalVariable* bytes = entry_.getParent()->getNamedGlobal(part.symbol);
    if (!bytes || bytes->use_empty()) continue;
    CallInst* address =
        cast<CallInst>(call_builtin(start_, part.address_function, start_.getPtrTy(), {}));
    address->addRetAttr(Attribute::NoAlias);
    address->addRetAttr(Attribute::NonNull);
    address->addRetAttr(
        Attribute::getWithAlignment(start_.getContext(), Align(thread_memory::alignment)));
    address->getCalledFunction()->setOnlyAccessesInaccessibleMemory();
    shared_[bytes] = address;
  }
}

void ThreadState::initialise(AllocaInst& local, Constant& value) {
  const std::uint64_t size = *local.getAllocationSize(local.getDataLayout());
  if (value.isNullValue()) {
    start_.CreateMemSet(&local, start_.getInt8(0), size, local.getAlign());
  } else if (value.needsRelocation() || !value.getType()->isAggregateType()) {
    start_.CreateStore(&value, &local);
  } else {
    auto* first = new GlobalVariable(*entry_.getParent(), value.getType(), /*isConstant=*/true,
                                     GlobalValue::PrivateLinkage, &value);
    first->setAlignment(local.getAlign());
    start_.CreateMemCpy(&local, local.getAlign(), first, local.getAlign(), size);
  }
}

/// A constant that holds anything shared is one of them too.
void ThreadState::share_thread_variables() {
  SetVector<GlobalVariable*> variables;
  for (GlobalVariable& global : entry_.getParent()->globals()) {
    global.removeDeadConstantUsers();
    if (global.hasAttribute(thread_attribute) && !global.use_empty()) variables.insert(&global);
    if (shared_.contains(&global)) add_holders(global, variables);
  }
  for (std::size_t next = 0; next < variables.size(); ++next)
    add_holders(*variables[next], variables);

  const DataLayout& data = entry_.getDataLayout();
  for (GlobalVariable* variable : variables) {
    shared_[variable] =
        new AllocaInst(variable->getValueType(), 0, nullptr, data.getPreferredAlign(variable), "",
                       entry_.getEntryBlock().begin());
  }
  for (GlobalVariable* variable : variables) {
    initialise(*cast<AllocaInst>(shared_[variable]), *variable->getInitializer());
    variable->setInitializer(nullptr);
    variable->setLinkage(GlobalValue::ExternalLinkage);
  }
}

void ThreadState::pass_down() {
  share_group();
  share_thread_memory();
  share_thread_variables();
  for (GlobalVariable& global : entry_.getParent()->globals()) {
    if (global.hasAttribute(shared_attribute)) shared_[&global] = &global;
  }
  const SmallVector<Constant*> globals(make_first_range(shared_));
  convertUsersOfConstantsToInstructions(globals);

  Needs needs;
  for (const auto& [global, value] : shared_) {
    for (User* user : global->users()) {
      if (auto* use = dyn_cast<Instruction>(user))
        add_need(*use->getFunction(), *global, entry_, needs);
    }
  }
  std::vector<Function*> widened;
  for (auto& [function, needed] : needs)
    widened.push_back(&with_parameters(*function, needed.getArrayRef()));
  for (const auto& [function, need] : zip(widened, needs)) {
    const auto& needed = need.second;
    for (const auto [global, parameter] :
         zip(needed, drop_begin(function->args(), function->arg_size() - needed.size()))) {
      replace_in(*function, *global, &parameter);
    }
  }
  for (const auto& [global, value] : shared_) {
    if (value != global) replace_in(entry_, *global, value);
  }
}

}  // namespace kiln::frontend
