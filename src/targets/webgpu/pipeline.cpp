#include "targets/webgpu/pipeline.hpp"

#include "kiln/error.hpp"
#include "passes/analysis/features.hpp"
#include "passes/analysis/uniformity.hpp"
#include "passes/group_shape.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/uniform_barriers.hpp"
#include "passes/lower/grid/folded_grid.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/barrier_spaces.hpp"
#include "passes/lower/memory/fences.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/wide_atomics.hpp"
#include "passes/lower/memory/words.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/unroll_loops.hpp"
#include "passes/optimize/unroll_partially.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "targets/mesa_limits.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/shader/pipeline.hpp"
#include "targets/threads.hpp"
#include "targets/webgpu/printer.hpp"

namespace kiln::webgpu {
namespace {

/// Chromium takes no longer array.
constexpr std::uint32_t longest_array = 0xFFFF;

/// Buffers are arrays of words.
constexpr std::uint32_t widest_access = 4;

/// The most threads that lavapipe runs side by side.
constexpr std::uint32_t widest_software_vector = 16;

void lower_cooperation(runtime::KernelCode& kernel, const Target& target) {
  using namespace passes;
  ir::Module& module = kernel.module;
  if (target.has_subgroups && !kernel.quirks.scatters_lanes && find_features(module).warps &&
      warps_stay_whole(module, target.warp_size)) {
    lower_to_native_exchanges(module, target.warp_size);
    split_ballots(module, target.warp_size);
  } else {
    lower_exchanges(module, target.warp_size);
  }
  // After exchanges, which add barriers.
  if (kernel.quirks.cuts_loops && threads_in(kernel.group) % widest_software_vector != 0) {
    make_barriers_uniform_for_spare_lanes(module);
  } else {
    make_barriers_visibly_uniform(module);
  }
}

passes::FlatAddresses lower_for_wgsl(runtime::KernelCode& kernel, const Target& target) {
  using namespace passes;
  ir::Module& module = kernel.module;
  const std::uint32_t header = shader::shader_header_offset(kernel.header_offset);
  shader::start_lowering(kernel, /*has_fma=*/true);
  const bool needs_unrolling = target.needs_unrolling && !kernel.quirks.cuts_loops;
  if (needs_unrolling && unroll_larger_loops(module)) clean_up(module);
  split_wide_atomics(module);
  lower_prints(module, kernel.header_offset);
  lower_traps(module, kernel.header_offset);
  if (kernel.over_groups) lower_cooperation(kernel, target);  // After traps, which add returns.
  // After cooperation, which may add a loop.
  if (kernel.quirks.cuts_loops) backends::watch_for_cut_loops(kernel);
  backends::lower_to_threads(kernel, widest_access);
  lower_to_folded_grid(module, kernel.group, kernel.rank,
                       header + offsetof(shader::ShaderHeader, groups));
  // After the last pass that adds a pointer.
  const FlatAddresses addresses =
      lower_to_flat_addresses(module, shader::buffer_starts_offset(kernel.header_offset));
  expand_atomics(module, {.float_add = false, .signed_extremes = false});  // Needs the spaces.
  lower_to_words(module);
  lower_fences(module);
  shader::finish_lowering(kernel, longest_array);
  if (needs_unrolling) unroll_partially(module);  // Once loops have their real size.
  narrow_barriers(module);
  return addresses;
}

void check_shared_memory(const runtime::KernelCode& kernel, const shader::MemoryLayout& layout,
                         const Target& target) {
  constexpr std::uint64_t granule = 16;  // What each variable's size is rounded up to.
  const ir::Module& module = kernel.module;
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

std::string generate(runtime::KernelCode& kernel, const Target& target) {
  const passes::FlatAddresses addresses = lower_for_wgsl(kernel, target);
  const shader::MemoryLayout layout(kernel, addresses);
  check_shared_memory(kernel, layout, target);
  kernel.plan = layout.plan;
  return print_wgsl(kernel, layout, target);
}

std::array<std::uint32_t, 3> fold_grid(const std::array<std::uint32_t, 3>& groups) {
  return passes::folded(groups);
}

}  // namespace kiln::webgpu
