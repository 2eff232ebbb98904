#include "targets/webgl/pipeline.hpp"

#include <utility>

#include "passes/workarounds/opaque_constants.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/shader/pipeline.hpp"
#include "targets/webgl/printer.hpp"
#include "passes/lower/grid/lone_threads.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/words.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/workarounds/final_repeats.hpp"
#include "passes/workarounds/loop_budget.hpp"

namespace kiln::webgl {

using namespace passes;
using targets::Kernel;

namespace {

/// Browsers take no variable of 64 KiB, though the desktop's drivers do.
constexpr std::uint32_t longest_array = 0x3FFF;

FlatAddresses lower_for_glsl(Runner& runner, const Kernel& kernel, const Target& target) {
  const shader::Language language{false, longest_array, target.quirks};
  shader::start_lowering(runner, kernel, language);
  runner.run<lower_prints>(kernel.header_offset);
  if (target.quirks.cuts_loops) runner.run<trap_if_loops_were_cut>();
  runner.run<lower_traps>(kernel.header_offset);
  runner.run<lower_to_lone_threads>(kernel.header_offset);
  // After the last pass that adds a pointer.
  const FlatAddresses addresses =
      runner.run<lower_to_flat_addresses>(shader::buffer_starts_offset(kernel.header_offset));
  runner.run<expand_atomics>(NativeAtomics{});  // For those on a thread's own memory.
  runner.run<lower_to_words>();
  runner.run<report_without_atomics>();
  shader::finish_lowering(runner, kernel, language);
  runner.run<end_loops_with_repeats>();
  return addresses;
}

}  // namespace

Code compile(Runner& runner, const Kernel& kernel, const Target& target) {
  const FlatAddresses addresses = lower_for_glsl(runner, kernel, target);
  const ir::Module& module = runner.module;
  const shader::MemoryLayout layout(module, kernel.name, addresses);
  const Events events(module, layout, kernel.header_offset);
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
  std::string source = print_glsl({module, kernel, layout, events, plan, target, Form::scatter});
  if (plan.own_stores) {
    plan.scatter_source =
        std::exchange(source, print_glsl({module, kernel, layout, events, plan, target, Form::gather}));
  }
  return {{kernel.name, std::move(source), targets::sites_of(module)}, std::move(plan)};
}

}  // namespace kiln::webgl
