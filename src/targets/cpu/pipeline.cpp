#include "targets/cpu/pipeline.hpp"

#include "passes/analysis/grain.hpp"
#include "passes/lower/control/switch_searches.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/numbers/divisions.hpp"
#include "passes/lower/numbers/reciprocals.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "passes/vectorize/vectorize.hpp"
#include "targets/common/linking.hpp"
#include "targets/common/steady_integers.hpp"
#include "targets/common/tiles.hpp"
#include "targets/cpu/local_layout.hpp"
#include "targets/cpu/printer.hpp"

namespace kiln::cpu {

using namespace passes;
using targets::Kernel;

namespace {

/// Only a launch on one axis has pieces that are long enough to be worth a copy of an array.
CounterRules counter_rules(const ir::Module& module, const Kernel& kernel,
                           const targets::Wishlist& wishes) {
  CounterRules rules{.with_float_sums = adds_floats_once(module)};
  if (kernel.over_groups || kernel.rank > 1) return rules;
  rules.room_of = [&](std::uint32_t view) {
    return wishes.ask({targets::Wish::Kind::room, view, 0, most_counter_bytes});
  };
  return rules;
}

/// What both compilers need. Returns the lanes of the vectors.
std::uint32_t lower_to_rows(Runner& runner, const Kernel& kernel, const Target& target,
                            Code& code) {
  const targets::Wishlist wishes(kernel.steady, code.wishes);
  targets::settle_tiles(runner, targets::MatrixUnit::vectors);
  targets::honour_reproducible_math(runner, kernel);
  targets::link(runner, {.half_conversions = target.converts_halves});
  optimize(runner);
  targets::fold_steady_integers(runner, kernel, wishes, target.fuses);
  // The vectoriser does better with narrow divisions as they are.
  code.divisors = runner.run<multiply_for_launch_divisors>(kernel.divisor_room, /*least_bits=*/64U);
  runner.run<lower_prints>(kernel.header_offset);
  runner.run<lower_traps>(kernel.header_offset);  // After optimize, which removes most of them.
  const std::uint32_t grain = grain_of(runner.module);
  const std::uint32_t lanes = lower_to_vector_rows(runner, target.vectors, kernel.header_offset,
                                                   counter_rules(runner.module, kernel, wishes));
  code.plan = {grain, kernel.over_groups ? 1 : lanes};
  return lanes;
}

void finish_for_llvm(Runner& runner, const Kernel& kernel, Code& code) {
  if (kernel.over_groups) {
    // Shared memory is now local to one worker, so its atomics can be plain accesses.
    runner.run<assign_address_spaces>();
    runner.run<expand_atomics>(NativeAtomics{});
    runner.run<remove_dead_code>();
  }
  runner.run<guard_divisions>(/*freezes=*/true);
  const LocalLayout locals = lay_out_locals(runner.module);
  code.plan.scratch_bytes = locals.scratch_bytes;
  code.plan.scratch_alignment = locals.scratch_alignment;
  runner.require("print_llvm",
                 {linked, no_traps, no_prints, no_launch_index, no_barriers, safe_divisions});
}

/// No compiler follows, so this also does what LLVM would.
void finish_directly(Runner& runner, std::uint32_t lanes, Code& code) {
  runner.run<assign_address_spaces>();
  runner.run<expand_atomics>(NativeAtomics{
      .float_add = false, .signed_extremes = false, .unsigned_extremes = false, .bitwise = false});
  runner.run<multiply_for_constant_divisors>(/*least_bits=*/32U);
  runner.run<guard_divisions>(/*freezes=*/false);
  runner.run<expose_offsets>();
  clean_up(runner);
  runner.run<hoist_invariants>();
  clean_up(runner);
  lower_switches(runner);
  runner.require("generate_machine_code", {linked, no_traps, no_prints, no_launch_index,
                                           no_barriers, no_switches, safe_divisions});
  direct::Generated generated = direct::generate(runner.module, lanes);
  code.plan.machine_code = std::move(generated.code);
  code.plan.scratch_bytes = generated.frame_bytes;
  code.plan.scratch_alignment = generated.frame_alignment;
}

}  // namespace

Code compile(Runner& runner, const Kernel& kernel, const Target& target) {
  Code code{{kernel.name}, {}};
  const std::uint32_t lanes = lower_to_rows(runner, kernel, target, code);
  target.is_direct ? finish_directly(runner, lanes, code) : finish_for_llvm(runner, kernel, code);
  code.source = print_llvm(runner.module, target);
  code.sites = targets::sites_of(runner.module);
  return code;
}

}  // namespace kiln::cpu
