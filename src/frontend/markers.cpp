#include "frontend/markers.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::frontend {
namespace {

constexpr llvm::StringLiteral trap_function = "kiln.trap";
constexpr llvm::StringLiteral message_attribute = "kiln.message";

}  // namespace

void trap_at(llvm::Instruction& first, const std::string& message,
             llvm::ArrayRef<llvm::Value*> operands) {
  llvm::IRBuilder<> build(&first);
  auto* type = llvm::FunctionType::get(build.getVoidTy(), /*isVarArg=*/true);
  auto* trap = llvm::cast<llvm::Function>(
      first.getModule()->getOrInsertFunction(trap_function, type).getCallee());
  trap->setDoesNotReturn();
  trap->setDoesNotThrow();
  trap->addFnAttr(llvm::Attribute::Cold);
  trap->addFnAttr(llvm::Attribute::NoMerge);  // Each keeps its own line.
  build.CreateCall(trap, operands)
      ->addFnAttr(llvm::Attribute::get(build.getContext(), message_attribute, message));
  llvm::changeToUnreachable(&first);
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

void replace(llvm::Instruction& instruction, llvm::Value* value) {
  if (!instruction.use_empty()) instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

}  // namespace kiln::frontend
