#include "targets/cpu/pipeline.hpp"

#include "passes/analysis/grain.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "passes/vectorize/vectorize.hpp"
#include "targets/common/linking.hpp"
#include "targets/cpu/local_layout.hpp"
#include "targets/cpu/printer.hpp"

namespace kiln::cpu {

using namespace passes;
using targets::Kernel;

namespace {

Plan lower_for_llvm(Runner& runner, const Kernel& kernel, const Target& target) {
  targets::honour_reproducible_math(runner, kernel);
  targets::link(runner, {});
  optimize(runner);
  runner.run<lower_prints>(kernel.header_offset);
  runner.run<lower_traps>(kernel.header_offset);  // After optimize, which removes most of them.
  const std::uint32_t grain = grain_of(runner.module);
  const std::uint32_t lanes = lower_to_vector_rows(runner, target.vectors, kernel.header_offset);
  if (kernel.over_groups) {
    // Shared memory is now local to one worker, so its atomics can be plain accesses.
    runner.run<assign_address_spaces>();
    runner.run<expand_atomics>(NativeAtomics{});
    runner.run<remove_dead_code>();
  }
  const LocalLayout locals = lay_out_locals(runner.module);
  return {grain, kernel.over_groups ? 1 : lanes, locals.scratch_bytes, locals.scratch_alignment};
}

}  // namespace

Code compile(Runner& runner, const Kernel& kernel, const Target& target) {
  const Plan plan = lower_for_llvm(runner, kernel, target);
  runner.require("print_llvm", {linked, no_traps, no_prints, no_launch_index, no_barriers});
  return {{kernel.name, print_llvm(runner.module, target), targets::sites_of(runner.module)}, plan};
}

}  // namespace kiln::cpu
