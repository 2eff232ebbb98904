#include "targets/common/threads.hpp"

#include <algorithm>
#include <bit>

#include "passes/analysis/register_pressure.hpp"
#include "passes/coarsen/coarsen.hpp"
#include "passes/coarsen/cost.hpp"
#include "passes/lower/grid/group_origin.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/optimize/delay_stores.hpp"
#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/overlap_iterations.hpp"
#include "passes/optimize/simplify.hpp"
#include "passes/optimize/speculate_addresses.hpp"
#include "passes/optimize/widen_loads.hpp"

namespace kiln::targets {

using namespace passes;

namespace {

void merge_all_accesses(Runner& runner, const Gpu& gpu) {
  if (runner.run<widen_loads>()) {
    clean_up(runner);  // Loads are compared by their pointers.
    runner.run<forward_loads>();
  }
  runner.run<merge_accesses>(gpu.widest_access);
  runner.run<merge_accesses>(gpu.widest_access);  // Again, for the words that bytes have become.
}

/// A warp that covers a patch touches fewer rows of a transpose, and its threads are more alike.
GroupShape fitted_to_accesses(const ir::Module& module, const GroupShape& group, const Gpu& gpu) {
  constexpr std::uint32_t rows_of_patch = 4;
  if (group[0] != gpu.warp_size || group[2] != 1) return group;
  const AffineAccesses accesses(module, module.functions[module.entry]);
  if (!has_crosswise_access(accesses) && !has_divergent_loop(accesses)) return group;
  return {group[0] / rows_of_patch, group[1] * rows_of_patch, 1};
}

/// A GPU starts groups at a fixed rate, so light kernels need large ones. Where registers limit how
/// many threads are resident, small ones fill the room more closely.
GroupShape fitted_to_registers(const ir::Module& module, const GroupShape& group, const Gpu& gpu) {
  const std::uint32_t small_group = gpu.group_threads / 2;
  if (threads_in(group) <= small_group) return group;
  const std::uint32_t registers = register_pressure(module, module.functions[module.entry]);
  return registers > gpu.registers_at_full_occupancy ? with_at_most(small_group, group) : group;
}

Tiling spread_indices(Runner& runner, const Kernel& kernel, const Gpu& gpu) {
  GroupShape group = kernel.group;
  if (kernel.coarsening == Coarsening::never) return {group, group};
  const std::uint32_t indices = runner.run<coarsen>(
      group, CoarseningOptions{gpu.widest_access, kernel.header_offset,
                               kernel.coarsening == Coarsening::always, gpu.warp_size});
  if (indices > 1) {
    clean_up(runner);
  } else {
    group = fitted_to_registers(runner.module, fitted_to_accesses(runner.module, group, gpu), gpu);
  }
  return {group, {group[0] * indices, group[1], group[2]}};
}

}  // namespace

GroupShape group_for(const Extent& extent, const Gpu& gpu) {
  const auto fit = [&](std::size_t axis, std::uint32_t most) {
    return std::bit_ceil(static_cast<std::uint32_t>(std::min<std::int64_t>(extent[axis], most)));
  };
  // A warp lies along x if it can, where memory is usually contiguous. The threads that the other
  // axes have no use for go to x too, so that all 1D launches share one shape.
  const std::uint32_t x = fit(0, gpu.warp_size);
  const std::uint32_t y = fit(1, gpu.group_threads / x);
  const std::uint32_t z = fit(2, std::min(gpu.group_threads / (x * y), gpu.deepest_group));
  return {gpu.group_threads / (y * z), y, z};
}

GroupShape with_at_most(std::uint64_t threads, GroupShape group) {
  while (threads_in(group) > std::max<std::uint64_t>(threads, 1)) {
    *std::ranges::max_element(group) /= 2;
  }
  return group;
}

Tiling lower_to_threads(Runner& runner, const Kernel& kernel, const Gpu& gpu) {
  if (kernel.over_groups) {
    merge_all_accesses(runner, gpu);
    runner.run<count_groups_from_origin>(kernel.header_offset);
    return {kernel.group, {1, 1, 1}};
  }
  const Tiling tiling = spread_indices(runner, kernel, gpu);
  if (runner.run<speculate_addresses>()) clean_up(runner);  // After coarsening settles guards.
  runner.run<delay_stores>();
  merge_all_accesses(runner, gpu);
  GroupShape unlowered = tiling.group;
  if (tiling.step != tiling.group) unlowered[0] = 1;  // Coarsening has lowered x.
  runner.run<lower_launch_index_to_grid>(unlowered, kernel.header_offset);
  return tiling;
}

void overlap_loads(Runner& runner) {
  if (!runner.run<overlap_iterations>()) return;
  runner.run<simplify>();
  runner.run<expose_offsets>();  // The iterations' counters are now one value plus constants.
  clean_up(runner);
}

}  // namespace kiln::targets
