#include "targets/webgl/pipeline.hpp"

#include "passes/lower/grid/lone_threads.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/words.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/workarounds/final_repeats.hpp"
#include "passes/workarounds/loop_budget.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/shader/pipeline.hpp"
#include "targets/webgl/printer.hpp"

namespace kiln::webgl {
namespace {

/// Browsers take no variable of 64 KiB, though the desktop's drivers do.
constexpr std::uint32_t longest_array = 0x3FFF;

passes::FlatAddresses lower_for_glsl(runtime::KernelCode& kernel) {
  using namespace passes;
  ir::Module& module = kernel.module;
  shader::start_lowering(kernel, /*has_fma=*/false);
  lower_prints(module, kernel.header_offset);
  if (kernel.quirks.cuts_loops) trap_if_loops_were_cut(module);
  lower_traps(module, kernel.header_offset);
  lower_to_lone_threads(module, kernel.header_offset);  // After traps, which record the index.
  // After the last pass that adds a pointer.
  const FlatAddresses addresses =
      lower_to_flat_addresses(module, shader::buffer_starts_offset(kernel.header_offset));
  expand_atomics(module);  // For those on a thread's own memory.
  lower_to_words(module);
  report_without_atomics(module);
  shader::finish_lowering(kernel, longest_array);
  end_loops_with_repeats(module);
  return addresses;
}

}  // namespace

std::string generate(runtime::KernelCode& kernel, const Target& target) {
  const passes::FlatAddresses addresses = lower_for_glsl(kernel);
  const shader::MemoryLayout layout(kernel, addresses);
  const Events events(kernel, layout);
  Plan plan{layout.plan,
            std::vector<bool>(layout.plan.buffers.size()),
            layout.plan.argument_bytes <= target.argument_bytes,
            events.plan(target),
            OwnStores::find(kernel.module, layout),
            {},
            kernel.quirks.cuts_loops};
  for (const ir::VariableId id : kernel.module.variables.handles()) {
    const bool is_buffer = kernel.module.variables[id].space == ir::Space::buffer;
    if (is_buffer && layout.uses[id].is_loaded) plan.is_loaded[layout.places[id]] = true;
  }

  std::string source = print_glsl({kernel, layout, events, plan, target, Form::scatter});
  if (plan.own_stores) {
    plan.scatter_source =
        std::exchange(source, print_glsl({kernel, layout, events, plan, target, Form::gather}));
  }
  kernel.plan = std::move(plan);
  return source;
}

}  // namespace kiln::webgl
