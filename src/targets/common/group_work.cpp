#include "targets/common/group_work.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "passes/analysis/uniform_work.hpp"
#include "passes/combine/combine_atomics.hpp"
#include "passes/combine/rounds.hpp"
#include "passes/combine/stage_stores.hpp"
#include "passes/lower/numbers/reciprocals.hpp"
#include "passes/optimize/hoist_uniform_work.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/promote_locals.hpp"

namespace kiln::targets {

using namespace passes;

namespace {

/// Only a large launch has groups to spare. With one thread along x, the entry tests no index.
bool may_take_rounds(const Kernel& kernel, const Tiling& tiling) {
  return kernel.coarsening != Coarsening::never && tiling.group[0] > 1;
}

/// A group's last step costs an atomic for each counter, so it should have seen many indices.
std::uint32_t rounds_for_counters(const ir::Module& module, const Kernel& kernel,
                                  const Tiling& tiling, const std::vector<Counters>& counters) {
  constexpr std::size_t largest_light_kernel = 300;
  constexpr std::uint32_t few_counters = 16;
  const ir::Function& entry = module.functions[module.entry];
  const std::uint32_t indices = tiling.step[0] / tiling.group[0];
  const bool is_light = indices > 1 || (entry.size(entry.body) <= largest_light_kernel &&
                                        !entry.contains(ir::Op::loop));
  if (!may_take_rounds(kernel, tiling) || !is_light) return 1;
  const bool are_few = std::ranges::max(counters, {}, &Counters::count).count <= few_counters;
  return std::max((are_few ? 8 : 16) / indices, 1U);
}

/// A coarsened thread shares that work among its indices already.
std::uint32_t rounds_for_uniform_work(const ir::Module& module, const Kernel& kernel,
                                      const Tiling& tiling, const Wishlist& wishes) {
  constexpr std::uint64_t least_work = 48;
  constexpr std::int64_t least_threads = 1 << 19;
  constexpr std::int64_t most_rounds = 8;
  const ir::Function& entry = module.functions[module.entry];
  if (!may_take_rounds(kernel, tiling)) return 1;
  const bool is_forced = kernel.coarsening == Coarsening::always;
  if (!is_forced && (tiling.step != tiling.group || entry.contains(ir::Op::loop))) return 1;
  const UniformWork work(module, entry);
  if (work.size() < least_work) return 1;
  if (is_forced) return 2;
  if (4 * work.size() < work.size_of_rest()) return 1;
  const std::optional<Extent> asked = wishes.ask_for_extent();
  if (!asked) return 1;
  const auto [x, y, z] = tiling.extent.value_or(*asked);
  const std::int64_t rounds =
      std::min({x * y * z / least_threads, x / tiling.group[0], most_rounds});
  return std::bit_floor(static_cast<std::uint32_t>(std::max<std::int64_t>(rounds, 1)));
}

}  // namespace

Tiling work_together(Runner& runner, const Kernel& kernel, Tiling tiling,
                     const GroupWorkOptions& options) {
  const ir::Module& module = runner.module;
  const std::uint32_t shared_bytes = options.gpu.spare_shared_bytes;
  if (shared_bytes == 0) return tiling;
  const auto room_of = [&](std::uint32_t view) {
    constexpr std::uint32_t most_bytes = 16 << 10;
    return options.wishes.ask({Wish::Kind::room, view, 0, std::min(shared_bytes, most_bytes)});
  };
  const std::vector<Counters> counters = find_counters(module, {room_of, options.with_float_sums});
  const bool may_be_large = kernel.over_groups || kernel.coarsening != Coarsening::never;

  std::uint32_t rounds = 1;
  if (!counters.empty()) {
    rounds = rounds_for_counters(module, kernel, tiling, counters);
    runner.run<combine_atomics>(counters, CombiningOptions{shared_bytes, tiling.group, rounds});
  } else if (may_be_large && runner.run<stage_stores>(tiling.group, shared_bytes)) {
    runner.run<promote_locals>();
    runner.run<multiply_for_constant_divisors>(options.gpu.least_multiplied_bits);
  } else {
    rounds = rounds_for_uniform_work(module, kernel, tiling, options.wishes);
    if (rounds == 1) return tiling;
    runner.run<take_rounds>(rounds);
    runner.run<hoist_uniform_work>();
  }
  clean_up(runner);
  tiling.step[0] *= rounds;
  return tiling;
}

}  // namespace kiln::targets
