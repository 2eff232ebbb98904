#include "targets/webgl/pipeline.hpp"

#include <string>

#include "kiln/error.hpp"
#include "passes/analysis/thread_memory.hpp"
#include "passes/lower/control/far_jumps.hpp"
#include "passes/lower/grid/lone_threads.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/mixed_locals.hpp"
#include "passes/lower/memory/words.hpp"
#include "passes/lower/numbers/reciprocals.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/overfetch.hpp"
#include "passes/workarounds/final_repeats.hpp"
#include "passes/workarounds/loop_budget.hpp"
#include "passes/workarounds/opaque_constants.hpp"
#include "support/format.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/shader/numbers.hpp"
#include "targets/shader/pipeline.hpp"
#include "targets/webgl/gather.hpp"
#include "targets/webgl/printer.hpp"
#include "targets/webgl/scatter.hpp"

namespace kiln::webgl {

using namespace passes;
using targets::Kernel;

namespace {

/// Browsers take no variable of 64 KiB, though the desktop's drivers do.
constexpr std::uint64_t largest_local = (64 << 10) - 4;

void check_locals(const ir::Module& module, const Kernel& kernel) {
  for (const ir::Variable& variable : module.variables) {
    if (variable.space != ir::Space::local || variable.size <= largest_local) continue;
    throw UnsupportedFeature(
        format("kernel '{}' has a local variable of {} bytes, and a shader has "
               "room for {}. Keep its large arrays in a buffer instead.",
               kernel.name, variable.size, largest_local));
  }
}

/// Fills in the wishes and divisors of `code`.
FlatAddresses lower_for_glsl(Runner& runner, const Kernel& kernel, const Target& target,
                             targets::Code& code) {
  const shader::Language language{{.converts_halves = !target.quirks.alters_halves}, target.quirks};
  shader::start_lowering(runner, kernel, language, {kernel.steady, code.wishes});
  code.divisors = runner.run<multiply_for_launch_divisors>(kernel.divisor_room, /*least_bits=*/32U);
  runner.run<merge_accesses>(/*max_bytes=*/4U);  // For bytes that fill a word, and for alignments.
  runner.run<overfetch>();
  runner.run<lower_prints>(kernel.header_offset);
  if (target.quirks.cuts_loops) runner.run<trap_if_loops_were_cut>();
  runner.run<lower_traps>(kernel.header_offset);
  runner.run<lower_to_lone_threads>(kernel.header_offset);
  if (has_thread_memory(runner.module)) runner.run<join_mixed_locals>(largest_local);
  // After the last pass that adds a pointer.
  const FlatAddresses addresses = runner.run<lower_to_flat_addresses>(
      shader::buffer_starts_offset(kernel.header_offset), kernel.has_host_addresses);
  shader::lower_floats(runner, language.arithmetic);
  runner.run<lower_to_words>(/*keeps_vectors=*/false);
  runner.run<report_without_atomics>();
  shader::finish_lowering(runner, kernel, language);
  check_locals(runner.module, kernel);
  runner.run<end_loops_with_repeats>();
  return addresses;
}

Plan plan_for(const ir::Module& module, const shader::MemoryLayout& layout, const Events& events,
              const Target& target) {
  Plan plan{layout.plan,
            std::vector<bool>(layout.plan.buffers.size()),
            layout.plan.argument_bytes <= target.argument_bytes,
            events.plan(target),
            OwnStores::find(module, layout),
            {},
            target.quirks.cuts_loops};
  for (const ir::VariableId id : module.variables.handles()) {
    const bool is_buffer = module.variables[id].space == ir::Space::buffer;
    if (is_buffer && layout.uses[id].is_loaded) plan.is_loaded[layout.places[id]] = true;
  }
  return plan;
}

/// For a module that gathers or scatters.
std::string finish(Runner& runner, const Kernel& kernel, const FlatAddresses& addresses,
                   const Plan& plan, const Target& target) {
  if (target.is_software && !target.quirks.cuts_loops)
    shader::bypass_runs_of_branches(runner, kernel);
  lower_far_jumps(runner);
  if (target.quirks.cuts_loops) {
    shader::break_chains_of_loops(runner, kernel);  // Among them, the wrappers.
    lower_far_jumps(runner);
  }
  runner.require("print_glsl", {no_launch_index, no_barriers, word_atomics, no_f64, no_i64,
                                no_awkward_constants, near_jumps});
  const shader::MemoryLayout layout(runner.module, plan.launch.kernel_name, addresses);
  return print_glsl(runner.module, layout, plan, target);
}

}  // namespace

Code compile(Runner& runner, const Kernel& kernel, const Target& target) {
  Code code{{kernel.name}, {}};
  const FlatAddresses addresses = lower_for_glsl(runner, kernel, target, code);
  const ir::Module& module = runner.module;
  const shader::MemoryLayout layout(module, kernel.name, addresses);
  const Events events(module, layout, kernel.header_offset);
  code.sites = targets::sites_of(module);
  code.plan = plan_for(module, layout, events, target);

  if (code.plan.own_stores) {
    ir::Module copy = module;
    Runner gathering(copy, runner);
    gathering.run<gather_stores>(layout, kernel.rank, target);
    code.source = finish(gathering, kernel, addresses, code.plan, target);
  }
  runner.run<log_stores>(layout, events, code.plan, kernel.rank);
  (code.plan.own_stores ? code.plan.scatter_source : code.source) =
      finish(runner, kernel, addresses, code.plan, target);
  return code;
}

}  // namespace kiln::webgl
