#include "targets/wasm/pipeline.hpp"

#include <utility>

#include "passes/analysis/grain.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/numbers/divisions.hpp"
#include "passes/lower/numbers/reciprocals.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/vectorize/vectorize.hpp"
#include "targets/common/linking.hpp"
#include "targets/common/steady_integers.hpp"
#include "targets/common/tiles.hpp"
#include "targets/wasm/expand_operations.hpp"
#include "targets/wasm/name_constants.hpp"
#include "targets/wasm/narrow_offsets.hpp"
#include "targets/wasm/place_variables.hpp"
#include "targets/wasm/printer.hpp"
#include "targets/wasm/walk_rows.hpp"

namespace kiln::wasm {

using namespace passes;
using targets::Kernel;

namespace {

/// Fills in all of `code` that does not come from printing.
void lower_for_wasm(Runner& runner, const Kernel& kernel, const Target& target, Code& code) {
  const targets::Wishlist wishes(kernel.steady, code.wishes);
  Plan& plan = code.plan;
  targets::settle_tiles(runner, targets::MatrixUnit::vectors);
  targets::honour_reproducible_math(runner, kernel);
  targets::link(runner, {});
  if (!target.fuses) targets::link_helpers(runner, builtins::true_fma_helpers());
  optimize(runner);
  if (kernel.is_watched) targets::fold_steady_integers(runner, kernel, wishes, target.fuses);
  // Wasm's vectors have no division.
  code.divisors = runner.run<multiply_for_launch_divisors>(kernel.divisor_room, /*least_bits=*/32U);
  runner.run<lower_prints>(kernel.header_offset);
  runner.run<lower_traps>(kernel.header_offset);  // After optimize, which removes most of them.
  plan.grain = grain_of(runner.module);
  lower_to_vector_rows(
      runner,
      {.lanes = lanes, .computes = computes_on_vectors, .ignores_cost = target.ignores_cost},
      kernel.header_offset, {.with_float_sums = adds_floats_once(runner.module)});
  // Shared memory is now local to one worker, so its atomics can be plain accesses.
  runner.run<assign_address_spaces>();
  runner.run<expand_atomics>(NativeAtomics{.float_add = false,
                                           .signed_extremes = false,
                                           .unsigned_extremes = false,
                                           .any = target.shared});
  runner.run<multiply_for_constant_divisors>(/*least_bits=*/32U);
  runner.run<guard_divisions>(/*freezes=*/false);
  runner.run<expand_operations>(target);
  runner.run<expose_wrapping_offsets>();
  clean_up(runner);
  runner.run<hoist_invariants>();  // Out of the new loops, which engines leave as they are.
  // After hoisting, which knows the arguments by name.
  plan.layout = runner.run<place_variables>(kernel.header_offset);
  runner.run<walk_rows>(kernel.header_offset);
  do {
    clean_up(runner);
  } while (runner.run<expand_high_products>(target));
  runner.run<narrow_offsets>();  // These two are last, since simplifying undoes them.
  runner.run<name_constants>();
}

}  // namespace

Code compile(Runner& runner, const Kernel& kernel, const Target& target) {
  Code code{{kernel.name}, {}};
  lower_for_wasm(runner, kernel, target, code);
  runner.require("print_wasm",
                 {linked, no_traps, no_prints, no_launch_index, no_barriers, safe_divisions});
  code.source = print_wasm(runner.module, target);
  code.sites = targets::sites_of(runner.module);
  return code;
}

}  // namespace kiln::wasm
