#include "frontend/lower/language.hpp"

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/lower/cycles.hpp"
#include "frontend/lower/heap.hpp"
#include "frontend/lower/mirrors.hpp"
#include "frontend/lower/stack.hpp"
#include "frontend/lower/thread_state.hpp"
#include "frontend/optimize/llvm_passes.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// What LLVM has worked out about the functions stops being true here: one that had no effect may
/// now trap, and take a pointer apart. It will work that out again.
void forget_inferences(Module& module) {
  const auto kept_of = [&](const AttributeList& attributes) {
    AttrBuilder kept(module.getContext());
    for (const Attribute each : attributes.getFnAttrs()) {
      if (each.isStringAttribute() || is_contained({Attribute::AlwaysInline, Attribute::NoInline,
                                                    Attribute::NoUnwind, Attribute::Convergent},
                                                   each.getKindAsEnum())) {
        kept.addAttribute(each);
      }
    }
    return AttributeList::get(module.getContext(), AttributeList::FunctionIndex, kept);
  };
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (function.hasLocalLinkage()) {
      function.setAttributes(kept_of(function.getAttributes()));
    } else {
      function.setAttributes(function.getAttributes().removeFnAttributes(module.getContext()));
      function.removeParamAttr(0, Attribute::Captures);
    }
    for (User* user : function.users()) {
      if (auto* call = dyn_cast<CallInst>(user))
        call->setAttributes(kept_of(call->getAttributes()));
    }
  }
}

bool has_global_with(const Module& module, StringRef attribute) {
  return any_of(module.globals(), [&](const GlobalVariable& global) {
    return global.hasAttribute(attribute) && !global.use_empty();
  });
}

}  // namespace

LanguageUse lower_language(Function& entry, const Arguments& arguments, bool keeps_symbols) {
  Module& module = *entry.getParent();
  const bool has_allocator = module.getNamedGlobal(allocator_name) != nullptr;
  LanguageUse use{.heap = link_heap(module)};
  if (has_allocator) remove_unused_globals(module);
  const bool has_any = has_allocator || !arguments.layout.mirrors.empty() || needs_stack(module) ||
                       has_global_with(module, thread_attribute) ||
                       has_global_with(module, symbol_attribute);
  if (!has_any) return use;

  forget_inferences(module);
  ThreadState state(entry);
  use.writes_mirrors = translate_mirror_accesses(entry, arguments, state);
  use.stack = lower_to_stack(module);  // After mirrors, since one stack would mix all pointers.
  if (!keeps_symbols) state.give_symbols_values(arguments);
  state.pass_down();              // Last, so that no frame holds what it passes.
  merge_calls_of_cycles(module);  // Before the inliner copies them, and after it has brought more.
  optimize_lowered(module);
  merge_calls_of_cycles(module);
  return use;
}

}  // namespace kiln::frontend
