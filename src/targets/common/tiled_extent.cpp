#include "targets/common/tiled_extent.hpp"

#include "passes/coarsen/cost.hpp"
#include "passes/coarsen/rows.hpp"
#include "passes/coarsen/split_rows.hpp"
#include "passes/optimize/optimize.hpp"

namespace kiln::targets {

using namespace passes;

namespace {

/// Whether groups that cover a patch of such rows, or threads that take a tile, would do better
/// than the flat launch.
bool gains_from_rows(ir::Module& module, const Extent& extent) {
  constexpr std::int64_t fewest_rows = 32;
  const auto fills = [&](std::int64_t width) {
    return extent[0] >= 4 * width || extent[0] % width == 0;
  };
  if (extent[1] < fewest_rows || !can_coarsen(module)) return false;
  const AffineAccesses accesses(module, module.functions[module.entry]);
  if (rows_to_take(module, accesses, extent[1], /*ignores_cost=*/false) > 1) return fills(64);
  return extent[0] >= 16 && fills(8) && has_crosswise_access(accesses);
}

/// Tries a launch on one axis as rows of each length that it divides its index by.
std::optional<Extent> split_into_rows(Runner& runner, const Kernel& kernel, std::int64_t indices) {
  for (const std::int64_t length : row_lengths(runner.module)) {
    if (indices % length != 0) continue;
    const Extent extent{length, indices / length, 1};
    ir::Module copy = runner.module;
    Runner attempt(copy, runner);
    attempt.run<split_rows>(length);
    clean_up(attempt);
    if (kernel.coarsening == Coarsening::always || gains_from_rows(copy, extent)) {
      runner.adopt(attempt);
      return extent;
    }
  }
  return {};
}

}  // namespace

std::optional<Extent> extent_to_tile(Runner& runner, const Kernel& kernel, const Wishlist& wishes) {
  if (kernel.coarsening == Coarsening::never) return {};
  if (kernel.rank > 1) {
    const bool may_gain =
        kernel.coarsening == Coarsening::always || has_loads_to_share(runner.module);
    return may_gain ? wishes.ask_for_extent() : std::nullopt;
  }
  if (!divides_index(runner.module)) return {};
  const std::optional<Extent> flat = wishes.ask_for_extent();
  return flat ? split_into_rows(runner, kernel, (*flat)[0]) : std::nullopt;
}

}  // namespace kiln::targets
