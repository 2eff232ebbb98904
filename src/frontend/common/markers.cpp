#include "frontend/common/markers.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "frontend/common/vtables.hpp"

namespace kiln::frontend {
namespace {

constexpr llvm::StringLiteral message_attribute = "kiln.message";
constexpr llvm::StringLiteral check_attribute = "kiln.check";

bool makes_plain_pointer(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) return !call->isCallee(&use);
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(user)) {
    const llvm::StringRef name = global->getName();
    return !is_vtable(*global) && !name.starts_with("llvm.") && !name.contains("kernel_record");
  }
  if (llvm::isa<llvm::Function, llvm::BlockAddress>(user)) return false;
  return !llvm::isa<llvm::Constant>(user) || llvm::any_of(user->uses(), makes_plain_pointer);
}

}  // namespace

std::optional<std::uint32_t> symbol_number(const llvm::GlobalVariable& global) {
  if (!global.hasAttribute(symbol_attribute)) return std::nullopt;
  return std::stoul(global.getAttribute(symbol_attribute).getValueAsString().str());
}

bool is_uncertain(const llvm::CallBase& call) {
  return call.getAttributes().hasFnAttr(uncertain_attribute);
}

llvm::GlobalVariable* add_thread_variable(llvm::Module& module, llvm::Type* type) {
  auto* variable = new llvm::GlobalVariable(module, type, /*isConstant=*/false,
                                            llvm::GlobalValue::InternalLinkage,
                                            llvm::Constant::getNullValue(type));
  variable->addAttribute(thread_attribute);
  return variable;
}

bool is_pointed_to(const llvm::Function& function) {
  return llvm::any_of(function.uses(), makes_plain_pointer);
}

void forget_lifetime(llvm::AllocaInst& local) {
  for (llvm::User* user : llvm::make_early_inc_range(local.users())) {
    auto* marker = llvm::cast<llvm::Instruction>(user);
    if (marker->isLifetimeStartOrEnd()) marker->eraseFromParent();
  }
}

llvm::CallInst& trap_at(llvm::Instruction& first, const std::string& message,
                        llvm::ArrayRef<llvm::Value*> operands) {
  llvm::IRBuilder<> build(&first);
  auto* type = llvm::FunctionType::get(build.getVoidTy(), /*isVarArg=*/true);
  auto* trap = llvm::cast<llvm::Function>(
      first.getModule()->getOrInsertFunction(trap_function, type).getCallee());
  trap->setDoesNotReturn();
  trap->setDoesNotThrow();
  trap->addFnAttr(llvm::Attribute::Cold);
  trap->addFnAttr(llvm::Attribute::NoMerge);  // Each keeps its own line.
  llvm::CallInst& call = *build.CreateCall(trap, operands);
  call.addFnAttr(llvm::Attribute::get(build.getContext(), message_attribute, message));
  llvm::changeToUnreachable(&first);
  return call;
}

void trap_if(llvm::Value* condition, llvm::Instruction& before, const std::string& message,
             llvm::ArrayRef<llvm::Value*> operands) {
  llvm::Instruction* failure =
      llvm::SplitBlockAndInsertIfThen(condition, before.getIterator(), /*Unreachable=*/true);
  failure->setDebugLoc(before.getDebugLoc());
  trap_at(*failure, message, operands);
}

std::string as_site_message(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '{' ? 2 : 1, c);
  return escaped;
}

void mark_as_check(llvm::CallInst& trap) {
  trap.addFnAttr(llvm::Attribute::get(trap.getContext(), check_attribute));
}

bool is_check(const llvm::Instruction& trap) {
  return is_trap(trap) && llvm::cast<llvm::CallBase>(trap).hasFnAttr(check_attribute);
}

bool is_trap(const llvm::Instruction& instruction) {
  return callee_name(instruction) == trap_function;
}

std::string trap_message(const llvm::Instruction& trap) {
  return llvm::cast<llvm::CallBase>(trap).getFnAttr(message_attribute).getValueAsString().str();
}

llvm::StringRef callee_name(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

std::vector<llvm::CallInst*> calls_to(llvm::Module& module, llvm::StringRef symbol) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    for_each<llvm::CallInst>(function, [&](llvm::CallInst& call) {
      if (callee_name(call) == symbol) calls.push_back(&call);
    });
  }
  return calls;
}

void replace(llvm::Instruction& instruction, llvm::Value* value) {
  if (!instruction.use_empty()) instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

}  // namespace kiln::frontend
