#include "targets/mesa_limits.hpp"

#include "kiln/error.hpp"
#include "passes/analysis/reached_operations.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/workarounds/loop_budget.hpp"
#include "support/format.hpp"

namespace kiln::backends {

void watch_for_cut_loops(runtime::KernelCode& kernel) {
  ir::Module& module = kernel.module;
  // A thread's indices would share its budget of iterations.
  if (passes::functions_reaching(module, ir::Op::loop)[module.entry]) {
    kernel.coarsening = runtime::Coarsening::never;
  }
  passes::trap_if_loops_were_cut(module);
  passes::lower_traps(module, kernel.header_offset);
}

void keep_shallow(runtime::KernelCode& kernel, passes::NestingLimits limits) {
  constexpr int deepest_for_mesa = 64;  // Of its 80, printing may take the rest.
  const int depth = passes::limit_nesting(kernel.module, limits);
  if (depth <= deepest_for_mesa || !kernel.quirks.cuts_loops) return;
  throw UnsupportedFeature(format(
      "kernel '{}' has conditions {} deep around its barriers or calls, and this driver gets "
      "no more than {} right. Use another device.",
      kernel.name, depth, deepest_for_mesa));
}

}  // namespace kiln::backends
