#include "targets/common/mesa_limits.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "passes/analysis/atomic_forms.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/workarounds/loop_budget.hpp"
#include "passes/workarounds/shallow_nesting.hpp"
#include "support/format.hpp"

namespace kiln::targets {

void watch_for_cut_loops(passes::Runner& runner, Kernel& kernel, Gpu& gpu) {
  const ir::Module& module = runner.module;
  // A thread's indices would share its budget of iterations, and so would the loops that apply a
  // group's counters, after the test.
  const auto may_loop = [](const ir::Function& function) {
    return function.contains(ir::Op::loop) || function.contains(passes::is_float_atomic);
  };
  if (std::ranges::any_of(module.functions, may_loop)) {
    kernel.coarsening = Coarsening::never;
    gpu.spare_shared_bytes = 0;
  }
  runner.run<passes::trap_if_loops_were_cut>();
  runner.run<passes::lower_traps>(kernel.header_offset);
}

void keep_shallow(passes::Runner& runner, const Kernel& kernel, const Quirks& quirks,
                  passes::NestingLimits limits) {
  constexpr int deepest_for_mesa = 64;  // Of its 80, printing may take the rest.
  const int depth = runner.run<passes::limit_nesting>(limits);
  if (depth <= deepest_for_mesa || !quirks.cuts_loops) return;
  throw UnsupportedFeature(format(
      "kernel '{}' has conditions {} deep around its barriers or calls, and this driver gets "
      "no more than {} right. Use another device.",
      kernel.name, depth, deepest_for_mesa));
}

}  // namespace kiln::targets
