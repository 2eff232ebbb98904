#include "frontend/prepare/prepare.hpp"

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/lower/dispatch.hpp"
#include "frontend/optimize/llvm_passes.hpp"
#include "frontend/prepare/scope_exits.hpp"
#include "frontend/rules/size.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

constexpr std::uint64_t dynamic_shared_alignment = 16;

void mark_callers_inline(Function& callee, SmallPtrSetImpl<Function*>& seen) {
  for (User* user : callee.users()) {
    auto* call = dyn_cast<CallInst>(user);
    Function* caller = call ? call->getFunction() : nullptr;
    if (!caller || !caller->hasLocalLinkage() || !seen.insert(caller).second) continue;
    caller->removeFnAttr(Attribute::NoInline);
    caller->addFnAttr(Attribute::AlwaysInline);
    mark_callers_inline(*caller, seen);
  }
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

}  // namespace

void inline_users_of_group(Module& module) {
  SmallPtrSet<Function*, 16> seen;
  for (Function& function : module) {
    if (needs_group(function.getName())) mark_callers_inline(function, seen);
  }
}

void inline_intrinsics(Module& module) {
  answer_class_queries(module);
  inline_users_of_group(module);
  for (Function& function : module) straighten_scope_exits(function);
  promote_variables(module);
  check_inlined_size(module);
  inline_accessors(module);
  add_shared_variables(module);
}

void inline_callers(Function& callee) {
  SmallPtrSet<Function*, 16> seen;
  mark_callers_inline(callee, seen);
  check_inlined_size(*callee.getParent());
  inline_accessors(*callee.getParent());
}

}  // namespace kiln::frontend
