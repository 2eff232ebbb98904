#include "targets/common/threads.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "passes/analysis/register_pressure.hpp"
#include "passes/coarsen/coarsen.hpp"
#include "passes/coarsen/cost.hpp"
#include "passes/combine/counters.hpp"
#include "passes/lower/grid/group_origin.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/lower/numbers/reciprocals.hpp"
#include "passes/optimize/delay_stores.hpp"
#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/overlap_iterations.hpp"
#include "passes/optimize/simplify.hpp"
#include "passes/optimize/speculate_addresses.hpp"
#include "passes/optimize/widen_loads.hpp"
#include "support/bits.hpp"
#include "targets/common/group_work.hpp"
#include "targets/common/scratch.hpp"
#include "targets/common/tiled_extent.hpp"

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
  if (group[0] != gpu.subgroup_size || group[2] != 1) return group;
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

bool has_few_threads(const Gpu& gpu, const Wishlist& wishes) {
  return wishes.ask({.kind = Wish::Kind::few_threads, .largest = gpu.few_threads}).has_value();
}

/// A few threads with much to do are best spread over all the GPU's cores.
GroupShape fitted_to_launch(const ir::Module& module, const GroupShape& group, const Gpu& gpu,
                            const Wishlist& wishes) {
  const bool runs_long = module.functions[module.entry].contains(ir::Op::loop);
  return runs_long && has_few_threads(gpu, wishes) ? with_at_most(2 * gpu.subgroup_size, group)
                                                   : group;
}

Tiling spread_indices(Runner& runner, const Kernel& kernel, std::optional<Extent> extent,
                      const Gpu& gpu) {
  GroupShape group = kernel.group;
  if (extent && kernel.rank == 1) group = with_at_most(threads_in(group), group_for(*extent, gpu));
  // The threads at an edge store single elements, so neighbours' stores would stay apart.
  const std::uint32_t widest_store = gpu.stores_words ? 4 : gpu.widest_access;
  const auto [along_x, rows] =
      runner.run<coarsen>(group, CoarseningOptions{widest_store, kernel.header_offset,
                                                   kernel.coarsening == Coarsening::always,
                                                   gpu.subgroup_size, extent, gpu.stores_words});
  if (along_x > 1) {
    clean_up(runner);
  } else {
    group = fitted_to_registers(runner.module, fitted_to_accesses(runner.module, group, gpu), gpu);
  }
  if (extent) (*extent)[1] = divide_rounding_up<std::int64_t>((*extent)[1], rows);
  return {group, {group[0] * along_x, group[1], group[2]}, rows, extent};
}

DivisorPlan multiply_for_divisions(Runner& runner, const Kernel& kernel, const Gpu& gpu) {
  const bool has_constants = runner.run<multiply_for_constant_divisors>(gpu.least_multiplied_bits);
  DivisorPlan plan;
  if (kernel.divisor_room.size > 0) {
    plan = runner.run<multiply_for_launch_divisors>(kernel.divisor_room, /*least_bits=*/32U);
  }
  // A quotient and its remainder share their steps.
  if (has_constants || !plan.divisors.empty()) clean_up(runner);
  return plan;
}

}  // namespace

GroupShape group_for(const Extent& extent, const Gpu& gpu) {
  const auto fit = [&](std::size_t axis, std::uint32_t most) {
    return std::bit_ceil(static_cast<std::uint32_t>(std::min<std::int64_t>(extent[axis], most)));
  };
  // A warp lies along x if it can, where memory is usually contiguous. The threads that the other
  // axes have no use for go to x too, so that all 1D launches share one shape.
  const std::uint32_t x = fit(0, gpu.subgroup_size);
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

void lower_to_threads(Runner& runner, const Kernel& kernel, const Gpu& gpu, Code& code) {
  if (kernel.scratch) {
    code.divisors = multiply_for_divisions(runner, kernel, gpu);
    code.tiling = lower_to_threads_with_scratch(runner, kernel);
    return merge_all_accesses(runner, gpu);
  }
  const Wishlist wishes(kernel.steady, code.wishes);
  // Before a thread has several indices, whose sums would look like those of one.
  const bool with_float_sums = adds_floats_once(runner.module);
  const std::optional<Extent> extent = extent_to_tile(runner, kernel, wishes);
  // Before the indices are lowered, which hides that they are never negative.
  code.divisors = multiply_for_divisions(runner, kernel, gpu);

  Tiling tiling{kernel.group, {1, 1, 1}};
  if (kernel.over_groups) {
    merge_all_accesses(runner, gpu);
    runner.run<count_groups_from_origin>(kernel.header_offset);
  } else {
    if (kernel.coarsening == Coarsening::never) {
      tiling.step = tiling.group = fitted_to_launch(runner.module, kernel.group, gpu, wishes);
    } else {
      tiling = spread_indices(runner, kernel, extent, gpu);
    }
    if (runner.run<speculate_addresses>()) clean_up(runner);  // After coarsening settles guards.
    runner.run<delay_stores>();
    merge_all_accesses(runner, gpu);
    GroupShape unlowered = tiling.group;
    if (tiling.step != tiling.group) unlowered[0] = 1;  // Coarsening has lowered x.
    runner.run<lower_launch_index_to_grid>(unlowered, kernel.header_offset);
  }
  code.tiling = work_together(runner, kernel, tiling, {gpu, wishes, with_float_sums});
}

std::uint32_t overlap_loads(Runner& runner, const Tiling& tiling, const Gpu& gpu,
                            const Wishlist& wishes) {
  if (!has_loop_to_overlap(runner.module)) return 0;
  const std::uint32_t share = gpu.registers_in_group / std::bit_ceil(threads_in(tiling.group));
  const std::uint32_t registers = std::min(share, gpu.registers_in_thread);
  const bool goes_deep = has_few_threads(gpu, wishes);
  runner.run<overlap_iterations>(goes_deep ? divide_rounding_up(registers, 2U) : 0);
  runner.run<simplify>();
  runner.run<expose_offsets>();  // The iterations' counters are now one value plus constants.
  clean_up(runner);
  merge_all_accesses(runner, gpu);
  if (goes_deep) return registers;
  return tiling.rows > 1 ? std::min(share / 2, registers) : 0;  // Two groups then share a core.
}

}  // namespace kiln::targets
