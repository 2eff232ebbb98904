#include "frontend/rules/known_functions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/ModRef.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/markers.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

void mark_pure(Function& function) {
  function.setDoesNotAccessMemory();
  function.addFnAttr(Attribute::Speculatable);
}

void mark_not_negative(Function& function) {
  const unsigned width = function.getReturnType()->getIntegerBitWidth();
  function.addRangeRetAttr({APInt::getZero(width), APInt::getSignedMaxValue(width)});
}

}  // namespace

bool is_intrinsic_of_kilns(StringRef symbol) {
  return is_contained({"kiln_view_address", "kiln_launch_index", "kiln_launch_long_index",
                       "kiln_check", "kiln_exp2_approx"},
                      symbol);
}

bool uses_heap(StringRef symbol) {
  const bool is_operator = symbol.starts_with("_Znw") || symbol.starts_with("_Zna") ||
                           symbol.starts_with("_Zdl") || symbol.starts_with("_Zda");
  const bool is_placement = symbol.ends_with("mPv") || symbol.ends_with("PvS_");
  return (is_operator && !is_placement) ||
         is_contained(
             {"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "strdup", "free"},
             symbol);
}

void describe_known_functions(Module& module, const ir::Module& builtins) {
  for (Function& function : module) {
    const StringRef symbol = function.getName();
    if (!function.isDeclaration()) continue;
    if (is_intrinsic_of_kilns(symbol)) {
      mark_pure(function);
      if (symbol.starts_with("kiln_launch")) mark_not_negative(function);
    } else if (builtins.find_function(symbol)) {
      // Unlike the host's, these leave errno alone.
      const auto is_pointer = [](const Argument& each) { return each.getType()->isPointerTy(); };
      if (any_of(function.args(), is_pointer)) {
        function.setOnlyAccessesArgMemory();
      } else {
        mark_pure(function);
      }
    } else {
      continue;
    }
    function.setDoesNotThrow();
    function.setWillReturn();
    function.setNoSync();
    function.setDoesNotFreeMemory();
  }
}

void resolve_checks(Module& module, bool checked) {
  Function* check = module.getFunction("kiln_check");
  if (!check) return;
  for (User* user : to_vector(check->users())) {
    auto* call = cast<CallInst>(user);
    if (checked) {
      StringRef message;
      ensure(getConstantStringInfo(call->getArgOperand(1), message), "a message is a literal");
      Instruction* failure = SplitBlockAndInsertIfElse(
          call->getArgOperand(0), call->getIterator(), /*Unreachable=*/true,
          MDBuilder(module.getContext()).createLikelyBranchWeights());
      failure->setDebugLoc(call->getDebugLoc());
      trap_at(*failure, message.str(), {call->getArgOperand(2), call->getArgOperand(3)});
    }
    call->eraseFromParent();
  }
  check->eraseFromParent();
}

}  // namespace kiln::frontend
