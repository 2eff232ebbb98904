#include "targets/wasm/pipeline.hpp"

#include "builtins/link.hpp"
#include "passes/analysis/grain.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/vectorize/vectorize.hpp"
#include "targets/wasm/expand_operations.hpp"
#include "targets/wasm/name_constants.hpp"
#include "targets/wasm/narrow_offsets.hpp"
#include "targets/wasm/printer.hpp"
#include "targets/wasm/walk_rows.hpp"

namespace kiln::wasm {
namespace {

Plan lower_for_wasm(runtime::KernelCode& kernel, const Target& target) {
  using namespace passes;
  ir::Module& module = kernel.module;
  Plan plan;
  target.fuses ? builtins::link_builtins(module, {}) : builtins::link_with_true_fma(module);
  optimize(module);
  lower_prints(module, kernel.header_offset);
  lower_traps(module, kernel.header_offset);  // After optimize, which removes most of them.
  plan.grain = grain_of(module);
  lower_to_vector_rows(
      module,
      {.lanes = lanes, .computes = computes_on_vectors, .ignores_cost = target.ignores_cost},
      kernel.header_offset);

  // Shared memory is now local to one worker, so its atomics can be plain accesses.
  assign_address_spaces(module);
  expand_atomics(module, {.float_add = false,
                          .signed_extremes = false,
                          .unsigned_extremes = false,
                          .any = target.shared});
  expand_operations(module, target);
  clean_up(module);
  hoist_invariants(module);  // Out of the new loops, which engines leave as they are.
  // After hoisting, which knows the arguments by name.
  plan.layout = place_variables(module, kernel.header_offset);
  walk_rows(module, kernel.header_offset);
  do {
    clean_up(module);
  } while (expand_high_products(module, target));
  narrow_offsets(module);  // These two are last, since simplifying undoes them.
  name_constants(module);
  return plan;
}

}  // namespace

std::string generate(runtime::KernelCode& kernel, const Target& target) {
  kernel.plan = lower_for_wasm(kernel, target);
  return print_wasm(kernel.module, target);
}

}  // namespace kiln::wasm
