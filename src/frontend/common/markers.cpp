#include "frontend/common/markers.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::frontend {
namespace {

constexpr llvm::StringLiteral trap_function = "kiln.trap";
constexpr llvm::StringLiteral message_attribute = "kiln.message";
constexpr llvm::StringLiteral check_attribute = "kiln.check";

}  // namespace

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
