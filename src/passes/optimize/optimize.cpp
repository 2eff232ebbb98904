#include "passes/optimize/optimize.hpp"

#include "passes/checkpoint.hpp"
#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/fold_arguments.hpp"
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/inline_calls.hpp"
#include "passes/optimize/promote_locals.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "passes/optimize/remove_unused_symbols.hpp"
#include "passes/optimize/simplify.hpp"
#include "passes/optimize/unroll_loops.hpp"

namespace kiln::passes {
namespace {

/// Each round unrolls one level of nested loops, and promotes one level of pointers in locals.
constexpr int most_rounds = 8;

/// Unrolling multiplies, so it stops once the module has grown by this many instructions.
constexpr std::size_t most_growth = 20'000;

std::size_t size_of(const ir::Module& module) {
  std::size_t size = 0;
  for (const ir::Function& function : module.functions) size += function.size(function.body);
  return size;
}

void run(ir::Module& module, void (&pass)(ir::Module&), std::string_view name) {
  pass(module);
  checkpoint(module, name);
}

/// Runs a pass that uncovers constants, and folds them if it did.
bool expand(ir::Module& module, bool (&pass)(ir::Module&), std::string_view name) {
  if (!pass(module)) return false;
  checkpoint(module, name);
  clean_up(module);
  return true;
}

}  // namespace

void optimize(ir::Module& module) {
  remove_unused_symbols(module);
  clean_up(module);  // First, so that the inliner sees no call that specialisation has ruled out.
  expand(module, inline_calls, "inline_calls");

  const std::size_t size_limit = size_of(module) + most_growth;
  for (int round = 0; round < most_rounds; ++round) {
    run(module, fold_arguments, "fold_arguments");
    clean_up(module);
    bool changed = expand(module, promote_locals, "promote_locals");
    changed |= size_of(module) < size_limit && expand(module, unroll_loops, "unroll_loops");
    if (!changed) break;
  }

  run(module, expose_offsets, "expose_offsets");
  run(module, simplify, "simplify");  // Loads are compared by their bases.
  run(module, forward_loads, "forward_loads");
  run(module, hoist_invariants, "hoist_invariants");  // After loads are marked as read-only.
  clean_up(module);
}

void clean_up(ir::Module& module) {
  run(module, simplify, "simplify");
  run(module, remove_dead_code, "remove_dead_code");
  run(module, remove_unused_symbols, "remove_unused_symbols");
}

}  // namespace kiln::passes
