#include "frontend/pipeline.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/lower/dispatch.hpp"
#include "frontend/lower/mirrors.hpp"
#include "frontend/optimize/call_tables.hpp"
#include "frontend/optimize/composites.hpp"
#include "frontend/optimize/llvm_passes.hpp"
#include "frontend/optimize/long_double.hpp"
#include "frontend/prepare/prepare.hpp"
#include "frontend/rules/recursion.hpp"
#include "frontend/rules/rules.hpp"
#include "frontend/translate/builtin_calls.hpp"
#include "frontend/translate/expand.hpp"
#include "frontend/translate/function_translator.hpp"
#include "frontend/translate/irreducible.hpp"

namespace kiln::frontend {
namespace {

constexpr int most_table_depth = 8;

std::vector<llvm::Function*> roots(llvm::Module& module) {
  std::vector<llvm::Function*> found;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && !function.hasLocalLinkage()) found.push_back(&function);
  }
  return found;
}

/// Tries on a copy first, so that recursion which stays is no longer than it was written.
void remove_dead_recursion(llvm::Function& root) {
  const auto peel = [](llvm::Function& function) {
    constexpr int most_levels = 2;
    for (int level = 0; level < most_levels && peel_recursion(function); ++level) {
      optimize_for_kernels(*function.getParent());
    }
    return recursive_calls(function).empty();
  };
  if (recursive_calls(root).empty()) return;
  if (peel(*llvm::CloneModule(*root.getParent())->getFunction(root.getName()))) peel(root);
}

}  // namespace

void optimize(llvm::Module& module, const ir::Module& builtins) {
  describe_known_functions(module, builtins);
  optimize_for_kernels(module);
  // Once the calls through one table are direct, the tables that they pass become constants too.
  for (int depth = 0; depth < most_table_depth && resolve_call_tables(module); ++depth) {
    optimize_for_kernels(module);
  }
  for (llvm::Function* root : roots(module)) remove_dead_recursion(*root);
  if (remove_long_double_calls(module)) optimize_for_kernels(module);
}

void check_each_root(llvm::Module& module, const ir::Module& builtins) {
  for (llvm::Function* root : roots(module)) enforce_rules(*root, {}, builtins);
}

bool make_calls_direct(llvm::Function& entry, const Arguments& arguments) {
  llvm::Module& module = *entry.getParent();
  const bool has_dispatched = dispatch_indirect_calls(module);
  if (answer_mirror_questions(entry, arguments) || has_dispatched) optimize_for_kernels(module);
  return module.getFunction(unknown_code_marker) != nullptr;
}

void check_and_settle(llvm::Function& entry, const Arguments& arguments,
                      const ir::Module& builtins) {
  llvm::Module& module = *entry.getParent();
  enforce_rules(entry, arguments, builtins);
  trap_at_unknown_code(module);
  const bool has_composites = peel_composites(module);
  if (settle_uncertain_calls(module)) {
    inline_users_of_group(module);
    optimize_for_kernels(module);
  }
  if (has_composites) {
    infer_writes_of_recursion(module);
    optimize_for_kernels(module);
  }
  refuse_cooperation_in_recursion(entry);
}

void translate(llvm::Module& module, Symbols& symbols, const ir::Module& builtins,
               const ArgumentLayout* layout) {
  // What only a table of virtual functions refers to was not checked, and never runs.
  llvm::SmallPtrSet<llvm::Function*, 16> called;
  for (llvm::Function* root : roots(module)) called.insert_range(reachable_from(*root));
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && !called.contains(&function)) function.deleteBody();
  }

  scalarize(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    expand_operations(function);
    make_reducible(function);
  }
  ir::Module& result = symbols.module();
  result.pointer_bytes = module.getDataLayout().getPointerSize();
  adapt_builtin_calls(module, builtins);
  normalize_loops(module);

  for (llvm::Function* root : roots(module)) {
    const ir::FunctionId id = symbols.function(*root);
    if (layout) result.entry = id;
  }
  for (; !symbols.untranslated.empty(); symbols.untranslated.pop_front()) {
    llvm::Function& source = *symbols.untranslated.front();
    const ir::FunctionId id = symbols.function(source);
    ir::Function& function = result.functions[id];
    ir::Builder build(function);
    ir::Values arguments = function.parameters;
    if (id == result.entry) {
      function.parameters.clear();
      arguments = {build.address(result.variables.add(
          {"arguments", ir::Space::arguments, layout->size, layout->alignment}))};
    }
    FunctionTranslator(source, build, symbols).run(arguments);
  }
}

}  // namespace kiln::frontend
