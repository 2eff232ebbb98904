#include "passes/optimize/optimize.hpp"

#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/fold_arguments.hpp"
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/inline_calls.hpp"
#include "passes/optimize/promote_in_loops.hpp"
#include "passes/optimize/promote_locals.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "passes/optimize/remove_dead_stores.hpp"
#include "passes/optimize/remove_unused_symbols.hpp"
#include "passes/optimize/simplify.hpp"
#include "passes/optimize/unroll_loops.hpp"

namespace kiln::passes {
namespace {

/// Each unrolls one level of nested loops, and promotes one level of pointers in locals.
constexpr int most_expansions = 8;

/// Each takes one more level of pointers out of a loop, as in `to[positions[i]] += ...`.
constexpr int most_promotions = 3;

/// Unrolling multiplies, so it stops once the module has grown by this many instructions.
constexpr std::size_t most_growth = 20'000;

/// Runs a pass that uncovers constants, and folds them if it did.
template <auto pass>
bool expand(Runner& runner) {
  if (!runner.run<pass>()) return false;
  clean_up(runner);
  return true;
}

}  // namespace

void optimize(Runner& runner) {
  runner.run<remove_unused_symbols>();
  clean_up(runner);  // First, so that the inliner sees no call that specialisation has ruled out.
  if (runner.run<inline_calls>()) {
    runner.run<remove_unused_symbols>();
    clean_up(runner);
  }
  const std::size_t size_limit = runner.module.size() + most_growth;
  for (int count = 0; count < most_expansions; ++count) {
    expand<fold_arguments>(runner);
    bool changed = expand<promote_locals>(runner);
    changed |= runner.module.size() < size_limit && expand<unroll_loops>(runner);
    if (!changed) break;
  }
  runner.run<expose_offsets>();
  runner.run<simplify>();  // Loads are compared by their bases.
  runner.run<forward_loads>();
  runner.run<remove_dead_stores>();  // After the loads between them are gone.
  runner.run<hoist_invariants>();    // After loads are marked as read-only.
  for (int count = 0; count < most_promotions && runner.run<promote_in_loops>(); ++count) {
    expand<promote_locals>(runner);
    runner.run<forward_loads>();
    runner.run<hoist_invariants>();
  }
  clean_up(runner);
}

void clean_up(Runner& runner) {
  if (runner.is_clean()) return;
  runner.run<simplify>();
  runner.run<remove_dead_code>();
  runner.run<remove_unused_symbols>();
  runner.mark_clean();
}

}  // namespace kiln::passes
