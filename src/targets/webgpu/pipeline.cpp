#include "targets/webgpu/pipeline.hpp"

#include <algorithm>
#include <cstddef>

#include "kiln/error.hpp"
#include "passes/analysis/features.hpp"
#include "passes/analysis/thread_memory.hpp"
#include "passes/analysis/uniformity.hpp"
#include "passes/combine/pair_sums.hpp"
#include "passes/lower/control/far_jumps.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/uniform_barriers.hpp"
#include "passes/lower/grid/folded_grid.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/barrier_spaces.hpp"
#include "passes/lower/memory/fences.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/mixed_locals.hpp"
#include "passes/lower/memory/scratch.hpp"
#include "passes/lower/memory/wide_atomics.hpp"
#include "passes/lower/memory/words.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/overfetch.hpp"
#include "passes/optimize/unroll_loops.hpp"
#include "passes/optimize/unroll_partially.hpp"
#include "passes/workarounds/opaque_constants.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "targets/common/mesa_limits.hpp"
#include "targets/common/threads.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/shader/numbers.hpp"
#include "targets/shader/pipeline.hpp"
#include "targets/webgpu/printer.hpp"

namespace kiln::webgpu {

using namespace passes;
using targets::Kernel;

namespace {

/// WGSL promises no more.
constexpr std::uint64_t most_local_bytes_kept = 8 << 10;

/// Larger local variables than those go to the scratch, where one group has this much room.
constexpr std::uint64_t most_scratch_for_group = most_scratch_bytes / 2;

/// The most threads that lavapipe runs side by side.
constexpr std::uint32_t widest_software_vector = 16;

void lower_cooperation(Runner& runner, const Kernel& kernel, const Target& target) {
  const ir::Module& module = runner.module;
  if (target.subgroup_size != 0 && !target.quirks.scatters_lanes && find_features(module).warps &&
      subgroups_stay_whole(module, target.subgroup_size)) {
    runner.run<lower_exchanges>(ExchangeOptions{.native_lanes = target.subgroup_size});
    runner.run<split_ballots>(target.subgroup_size);
  } else {
    runner.run<lower_exchanges>(ExchangeOptions{});
  }
  if (target.quirks.cuts_loops && threads_in(kernel.group) % widest_software_vector != 0) {
    make_barriers_uniform_for_spare_lanes(runner);
  } else {
    make_barriers_visibly_uniform(runner);
  }
}

shader::Arithmetic arithmetic_of(const Target& target) {
  const targets::Quirks& quirks = target.quirks;
  return {.has_true_fma = !quirks.alters_fma,
          .has_doubles =
              target.has_f64 && target.has_i64 && !quirks.alters_fma && !quirks.alters_doubles,
          .has_high_product = target.has_i64,
          .converts_halves = !quirks.alters_halves,
          .computes_halves = !quirks.alters_halves && target.has_f16};
}

/// On a GPU, wgpu hands Vulkan its jumps as they are, so only WGSL's own limit counts: 127 levels,
/// of which a construct takes at most three. A browser may use Direct3D. Laying a kernel out flat
/// makes it about three times as long.
NestingLimits nesting_for(const Target& target) {
  if (!target.is_hardware() || !target.counts_every_loop) return {};
  return {.deepest = 41, .has_jumps = true};
}

/// Makes the groups of a launch over an extent small enough for their locals to fit in the scratch.
void fit_locals(const ir::Module& module, std::uint64_t bytes_kept, Kernel& kernel) {
  std::uint64_t bytes = 0;
  for (const ir::VariableId id : locals_to_move(module, bytes_kept))
    bytes += module.variables[id].size;
  if (bytes * threads_in(kernel.group) <= most_scratch_for_group) return;
  if (!kernel.over_groups && bytes <= most_scratch_for_group) {
    kernel.group = targets::with_at_most(most_scratch_for_group / bytes, kernel.group);
    return;
  }
  throw UnsupportedFeature(format(
      "kernel '{}' has {} bytes of local arrays, and a group's threads have room for {} in all. "
      "Keep its large arrays in a buffer instead.",
      kernel.name, bytes, most_scratch_for_group));
}

void lower_to_gpu_threads(Runner& runner, Kernel& kernel, const Target& target, Code& code) {
  targets::Gpu gpu = target.gpu();
  runner.run<split_wide_atomics>();
  runner.run<lower_prints>(kernel.header_offset);
  runner.run<lower_traps>(kernel.header_offset);
  if (kernel.over_groups) lower_cooperation(runner, kernel, target);
  // After cooperation, which may add a loop.
  if (target.quirks.cuts_loops) targets::watch_for_cut_loops(runner, kernel, gpu);
  targets::lower_to_threads(runner, kernel, gpu, code);
  if (target.is_hardware()) {
    targets::overlap_loads(runner, code.tiling, gpu, {kernel.steady, code.wishes});
  }
  runner.run<overfetch>();  // After merging, which needs no more than is there.
  // Those that stay uncombined.
  if (target.subgroup_size != 0) runner.run<pair_sums>(target.subgroup_size);
}

/// What the printer's layout cannot tell from the module.
struct Placement {
  FlatAddresses addresses;
  std::uint64_t scratch_for_group;
};

/// Fills in all of `code` that does not come from printing.
Placement lower_for_wgsl(Runner& runner, Kernel& kernel, const Target& target, Code& code) {
  const shader::Language language{arithmetic_of(target), target.quirks};
  const bool unrolls = target.is_hardware() && target.counts_every_loop;
  const std::uint32_t groups_offset =
      shader::shader_header_offset(kernel.header_offset) + offsetof(shader::ShaderHeader, groups);
  const std::uint64_t bytes_kept =
      target.quirks.cuts_loops ? least_local_bytes_kept : most_local_bytes_kept;

  shader::start_lowering(runner, kernel, language, {kernel.steady, code.wishes});
  if (unrolls && runner.run<unroll_larger_loops>()) clean_up(runner);
  if (has_thread_memory(runner.module)) runner.run<join_mixed_locals>(UINT64_MAX);
  fit_locals(runner.module, bytes_kept, kernel);
  lower_to_gpu_threads(runner, kernel, target, code);
  const int rank = code.tiling.extent ? std::max(kernel.rank, 2) : kernel.rank;
  const bool is_sliced = !locals_to_move(runner.module, bytes_kept).empty();
  runner.run<lower_to_folded_grid>(code.tiling.group, rank, groups_offset, is_sliced);
  // After the last pass that adds a pointer.
  Placement placement{
      runner.run<lower_to_flat_addresses>(shader::buffer_starts_offset(kernel.header_offset),
                                          kernel.has_host_addresses),
      0};
  shader::lower_floats(runner, language.arithmetic);
  runner.run<expand_atomics>(NativeAtomics{.signed_extremes = false});
  runner.run<lower_to_words>(/*keeps_vectors=*/true);
  runner.run<lower_fences>();
  if (is_sliced) {
    placement.scratch_for_group =
        runner.run<move_locals_to_scratch>(bytes_kept, threads_in(code.tiling.group));
  }
  shader::finish_lowering(runner, kernel, language, nesting_for(target));
  if (target.quirks.cuts_loops) shader::break_chains_of_loops(runner, kernel);
  if (unrolls) runner.run<unroll_partially>();  // Once loops have their real size.
  runner.run<narrow_barriers>();
  runner.run<retry_weak_exchanges>();
  if (target.is_software && !target.quirks.cuts_loops)
    shader::bypass_runs_of_branches(runner, kernel);
  lower_far_jumps(runner);
  return placement;
}

void check_shared_memory(const ir::Module& module, const Kernel& kernel,
                         const shader::MemoryLayout& layout, const Target& target) {
  constexpr std::uint64_t granule = 16;  // What each variable's size is rounded up to.
  const bool has_common_word = module.functions[module.entry].contains(ir::Op::group_uniform);
  std::uint64_t shared_bytes = has_common_word ? granule : 0;
  for (const ir::VariableId id : module.variables.handles()) {
    const ir::Variable& variable = module.variables[id];
    if (!layout.uses[id].is_accessed) continue;
    if (variable.space == ir::Space::shared) shared_bytes += round_up(variable.size, granule);
  }
  if (shared_bytes <= target.shared_bytes) return;
  throw UnsupportedFeature(format(
      "kernel '{}' needs {} bytes of shared memory with what its barriers and warp operations "
      "take, and this device has {}. Use less of it, or smaller groups.",
      kernel.name, shared_bytes, target.shared_bytes));
}

}  // namespace

Code compile(Runner& runner, Kernel kernel, const Target& target) {
  Code code{{kernel.name}, {}};
  const auto [addresses, scratch_for_group] = lower_for_wgsl(runner, kernel, target, code);
  runner.require("print_wgsl", {no_launch_index, no_warp_barriers, memory_as_words, relaxed_atomics,
                                no_awkward_constants, near_jumps});
  const ir::Module& module = runner.module;
  const shader::MemoryLayout layout(module, kernel.name, addresses);
  check_shared_memory(module, kernel, layout, target);
  code.source = print_wgsl(module, layout, threads_in(code.tiling.group), target);
  code.sites = targets::sites_of(module);
  code.plan = layout.plan;
  code.plan.scratch_for_group = scratch_for_group;
  return code;
}

std::array<std::uint32_t, 3> fold_grid(const std::array<std::uint32_t, 3>& groups) {
  return folded(groups);
}

}  // namespace kiln::webgpu
