#include "targets/threads.hpp"

#include <algorithm>

#include "passes/analysis/register_pressure.hpp"
#include "passes/checkpoint.hpp"
#include "passes/coarsen/coarsen.hpp"
#include "passes/coarsen/cost.hpp"
#include "passes/group_shape.hpp"
#include "passes/lower/grid/group_origin.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/optimize/delay_stores.hpp"
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/speculate_addresses.hpp"
#include "passes/optimize/widen_loads.hpp"

namespace kiln::backends {
namespace {

using runtime::Coarsening;

void merge_all_accesses(ir::Module& module, std::uint32_t widest_access) {
  using namespace passes;
  const bool has_bytes = widen_loads(module);
  if (has_bytes) {
    clean_up(module);  // Loads are compared by their pointers.
    forward_loads(module);
  }
  merge_accesses(module, widest_access);
  merge_accesses(module, widest_access);  // Again, for the words that bytes have become.
  checkpoint(module, "merge_accesses");
}

/// A GPU starts groups at a fixed rate, so light kernels need large ones. Where registers limit how
/// many threads are resident, small ones fill the room more closely.
void fit_group_to_registers(runtime::KernelCode& kernel) {
  constexpr std::uint32_t registers_at_full_occupancy = 32;
  constexpr std::uint32_t small_group = 128;
  const ir::Module& module = kernel.module;
  if (passes::threads_in(kernel.group) > small_group &&
      passes::register_pressure(module, module.functions[module.entry]) >
          registers_at_full_occupancy) {
    *std::ranges::max_element(kernel.group) /= 2;
  }
}

void spread_indices(runtime::KernelCode& kernel, std::uint32_t widest_access) {
  using namespace passes;
  constexpr std::uint32_t warp = 32;
  constexpr std::uint32_t patch_width = 8;
  ir::Module& module = kernel.module;
  runtime::GroupShape& group = kernel.group;
  kernel.indices_per_thread =
      coarsen(module, group,
              {widest_access, kernel.header_offset, kernel.coarsening == Coarsening::always});
  if (kernel.indices_per_thread > 1) return;

  if (group[0] == warp && group[2] == 1) {
    // A warp that covers a patch touches fewer rows of a transpose, and its threads are more alike.
    const AffineAccesses accesses(module, module.functions[module.entry]);
    if (has_crosswise_access(accesses) || has_divergent_loop(accesses)) {
      group = {patch_width, group[1] * warp / patch_width, 1};
    }
  }
  fit_group_to_registers(kernel);
}

}  // namespace

void lower_to_threads(runtime::KernelCode& kernel, std::uint32_t widest_access) {
  using namespace passes;
  ir::Module& module = kernel.module;
  if (kernel.over_groups) {
    merge_all_accesses(module, widest_access);
    return count_groups_from_origin(module, kernel.header_offset);
  }
  if (kernel.coarsening != Coarsening::never) spread_indices(kernel, widest_access);
  if (speculate_addresses(module)) clean_up(module);  // After coarsening, which settles guards.
  delay_stores(module);
  merge_all_accesses(module, widest_access);
  runtime::GroupShape unlowered = kernel.group;
  if (kernel.indices_per_thread > 1) unlowered[0] = 1;
  lower_launch_index_to_grid(module, unlowered, kernel.header_offset);
}

}  // namespace kiln::backends
