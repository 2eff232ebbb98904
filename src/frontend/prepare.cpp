#include "frontend/prepare.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/llvm_passes.hpp"
#include "frontend/markers.hpp"
#include "frontend/rules/known_functions.hpp"
#include "frontend/rules/size.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

constexpr std::uint64_t dynamic_shared_alignment = 16;

void inline_callers(Function& callee, SmallPtrSetImpl<Function*>& seen) {
  for (User* user : callee.users()) {
    auto* call = dyn_cast<CallInst>(user);
    Function* caller = call ? call->getFunction() : nullptr;
    if (!caller || !caller->hasLocalLinkage() || !seen.insert(caller).second) continue;
    caller->removeFnAttr(Attribute::NoInline);
    caller->addFnAttr(Attribute::AlwaysInline);
    inline_callers(*caller, seen);
  }
}

std::vector<CallInst*> calls_to(Module& module, StringRef symbol) {
  std::vector<CallInst*> calls;
  for (Function& function : module) {
    for_each<CallInst>(function, [&](CallInst& call) {
      if (callee_name(call) == symbol) calls.push_back(&call);
    });
  }
  return calls;
}

GlobalVariable* add_shared(Module& module, std::uint64_t size, std::uint64_t alignment) {
  auto* variable =
      new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), size),
                         /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr, "shared");
  variable->setAlignment(Align(alignment));
  variable->addAttribute(shared_attribute);
  return variable;
}

void add_shared_variables(Module& module) {
  const auto give_handle = [](CallInst& call, GlobalVariable* variable) {
    replace(call, ConstantExpr::getPtrToInt(variable, call.getType()));
  };
  for (CallInst* call : calls_to(module, "kiln_shared_array")) {
    const auto literal = [&](unsigned index) {
      return cast<ConstantInt>(call->getArgOperand(index))->getZExtValue();
    };
    give_handle(*call, add_shared(module, literal(0), literal(1)));
  }
  GlobalVariable* dynamic = nullptr;
  for (CallInst* call : calls_to(module, "kiln_dynamic_shared")) {
    if (!dynamic) dynamic = add_shared(module, 0, dynamic_shared_alignment);
    give_handle(*call, dynamic);
  }
}

/// LLVM asks of each comparison what all the earlier ones imply, so thousands of checks of one
/// view would take it quadratic time. It does not see through llvm.expect.
void hide_condition(CallInst& call) {
  IRBuilder<> builder(&call);
  call.setArgOperand(0, builder.CreateIntrinsic(builder.getInt1Ty(), Intrinsic::expect,
                                                {call.getArgOperand(0), builder.getTrue()}));
}

void resolve_check(CallInst& call, bool is_kept) {
  if (is_kept) {
    StringRef message;
    ensure(getConstantStringInfo(call.getArgOperand(1), message), "a message is a literal");
    Instruction* failure =
        SplitBlockAndInsertIfElse(call.getArgOperand(0), call.getIterator(), /*Unreachable=*/true,
                                  MDBuilder(call.getContext()).createLikelyBranchWeights());
    failure->setDebugLoc(call.getDebugLoc());
    trap_at(*failure, message.str(), {call.getArgOperand(2), call.getArgOperand(3)});
  }
  call.eraseFromParent();
}

}  // namespace

void inline_intrinsics(Module& module) {
  SmallPtrSet<Function*, 16> seen;
  for (Function& function : module) {
    if (needs_group(function.getName())) inline_callers(function, seen);
  }
  promote_variables(module);
  check_inlined_size(module);
  inline_accessors(module);
  add_shared_variables(module);
}

void resolve_checks(Module& module, bool checked) {
  for (const auto& [symbol, is_kept] : {std::pair("kiln_require", true), {"kiln_check", checked}}) {
    const std::vector<CallInst*> calls = calls_to(module, symbol);
    constexpr std::size_t most_compared = 1000;
    if (is_kept && calls.size() > most_compared) {
      for (CallInst* call : calls) hide_condition(*call);
    }
    // From the last, since splitting a block moves all that follows.
    for (CallInst* call : reverse(calls)) resolve_check(*call, is_kept);
  }
}

}  // namespace kiln::frontend
