#include "passes/vectorize/vectorize.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "image/warp.hpp"
#include "passes/analysis/features.hpp"
#include "passes/combine/combine_atomics.hpp"
#include "passes/group_shape.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/thread_loops.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/lower/numbers/wrap_promises.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/hoist_uniform_work.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/promote_locals.hpp"
#include "passes/vectorize/cost.hpp"
#include "passes/vectorize/lane_locals.hpp"
#include "passes/vectorize/lockstep.hpp"
#include "passes/vectorize/lower_vectors.hpp"
#include "passes/vectorize/row_walks.hpp"
#include "passes/vectorize/widen.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// With more than this for each lane, a vector's locals no longer fit in a cache.
constexpr std::uint64_t most_local_bytes = std::uint64_t{16} * 1024;

/// A larger tile is far from fitting in registers, and costs more than a whole warp's lanes save.
constexpr std::uint32_t most_lanes_for_tiles = 16;

bool has_large_locals(const Module& module) {
  std::uint64_t bytes = 0;
  for (const Variable& variable : module.variables) {
    if (variable.space == Space::local) bytes += variable.size;
  }
  return bytes > most_local_bytes;
}

/// Lanes that straddle the rows of a group would need gathers, so short rows get short vectors.
VectorTarget fitted_to_rows(const Module& module, VectorTarget target) {
  constexpr std::uint32_t fewest_lanes = 4;
  if (!module.group_size || threads_in(*module.group_size) == module.group_size->front())
    return target;
  const std::uint32_t lanes = std::gcd(module.group_size->front(), target.lanes);
  if (lanes >= fewest_lanes) target.lanes = lanes;
  return target;
}

/// In a vector that holds a whole warp, no shuffle passes through memory.
bool suits_whole_warps(const Module& module, const VectorTarget& target) {
  if (!target.joins_registers || !module.group_size || !find_features(module).warps) return false;
  const std::uint32_t row = module.group_size->front();
  const bool is_one_row = row == threads_in(*module.group_size);
  return (is_one_row ? row >= threads_in_warp : row % threads_in_warp == 0) &&
         exchanges_are_in_step(module);
}

/// The vectors to try, best first.
std::vector<VectorTarget> candidates_for(const Module& module, const VectorTarget& target) {
  if (target.lanes == 1 || has_large_locals(module) || may_spin(module)) return {};
  // Its one thread would pay for all the lanes.
  if (module.group_size && threads_in(*module.group_size) == 1 && !target.ignores_cost) return {};
  if (!suits_whole_warps(module, target)) return {fitted_to_rows(module, target)};
  VectorTarget whole_warp = target;
  whole_warp.lanes = threads_in_warp;
  return {whole_warp, target};
}

/// With no warp operations, nothing shows where warps end. Then they have `unseen_warp_size`.
void lower_groups(Runner& runner, std::uint32_t lanes, std::uint32_t unseen_warp_size,
                  std::uint32_t header_offset) {
  const Module& module = runner.module;
  const std::uint32_t warp_size = find_features(module).warps ? threads_in_warp : unseen_warp_size;
  if (lanes == warp_size && lanes > 1) runner.run<remove_warp_barriers_in_step>();
  const std::uint32_t native_lanes = lanes > 1 && exchanges_are_in_step(module) ? lanes : 1;
  runner.run<lower_exchanges>(ExchangeOptions{.native_lanes = native_lanes, .has_one_core = true});
  runner.run<lower_groups_to_loops>(warp_size, lanes, header_offset);
  runner.run<lower_launch_index_to_loop>();
}

/// Makes the entry what each lane of one vector runs, for that vector to do a piece of a row.
void lower_to_one_vector(Runner& runner, std::uint32_t lanes, std::uint32_t header_offset) {
  if (!runner.module.group_size) return runner.run<lower_launch_index_to_vector_loop>(lanes);
  lower_groups(runner, lanes, lanes, header_offset);
}

/// Has all the indices of a piece do once what each would do apart.
void share_within_piece(Runner& runner, const CounterRules& rules) {
  runner.run<hoist_uniform_work>();
  const std::vector<Counters> counters = find_counters(runner.module, rules);
  if (counters.empty()) return;
  runner.run<combine_atomics>(counters, CombiningOptions{most_counter_bytes});
  clean_up(runner);
  if (runner.run<promote_locals>()) clean_up(runner);
}

}  // namespace

void make_shared_local(Module& module, std::uint32_t lanes) {
  for (Variable& variable : module.variables) {
    if (variable.space != Space::shared) continue;
    variable.space = Space::local;
    const std::uint32_t vector_bytes = lanes * byte_size(Type::i32);
    if (variable.size >= vector_bytes)
      variable.alignment = std::max(variable.alignment, vector_bytes);
  }
}

bool vectorize(Runner& runner, const VectorTarget& target) {
  const Module& module = runner.module;
  clean_up(runner);  // First, so that variables and functions that nothing uses do not count.
  runner.run<give_lanes_their_locals>(target.lanes);
  std::optional<LaneDivergence> divergence(std::in_place, module, target.lanes);
  if (target.has_cheap_shuffles && runner.run<batch_row_walks>(*divergence, target.lanes)) {
    if (target.lanes > most_lanes_for_tiles) return false;
    clean_up(runner);  // Of the addresses and tests that a batch does not use, or they would count.
    divergence.emplace(module, target.lanes);
  }
  if (grows_too_much(module, *divergence, target)) return false;
  if (!target.ignores_cost && !vectors_pay(module, *divergence, target)) return false;
  runner.run<widen_to_lanes>(*divergence, target.lanes);
  runner.run<make_shared_local>(target.lanes);
  clean_up(runner);
  runner.run<lower_vectors>(target);
  runner.run<hoist_invariants>();
  clean_up(runner);
  return true;
}

std::uint32_t lower_to_vector_rows(Runner& runner, const VectorTarget& target,
                                   std::uint32_t header_offset, const CounterRules& counters) {
  runner.require("lower_to_vector_rows", {linked, no_traps, no_prints});
  for (const VectorTarget& candidate : candidates_for(runner.module, target)) {
    Module copy = runner.module;
    Runner attempt(copy, runner);
    lower_to_one_vector(attempt, candidate.lanes, header_offset);
    share_within_piece(attempt, counters);
    if (vectorize(attempt, candidate)) {
      runner.adopt(attempt);
      return candidate.lanes;
    }
  }
  runner.run<restrict_wrap_promises>();  // Before the loops, whose counters' promises hold.
  lower_groups(runner, 1, target.lanes, header_offset);
  share_within_piece(runner, counters);
  return 1;
}

}  // namespace kiln::passes
