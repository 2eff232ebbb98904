#include "passes/vectorize/vectorize.hpp"

#include <algorithm>
#include <numeric>

#include "passes/analysis/uniformity.hpp"
#include "passes/checkpoint.hpp"
#include "passes/group_shape.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/thread_loops.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/lower/numbers/wrap_promises.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/vectorize/cost.hpp"
#include "passes/vectorize/lane_locals.hpp"
#include "passes/vectorize/lockstep.hpp"
#include "passes/vectorize/lower_vectors.hpp"
#include "passes/vectorize/widen.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// With more than this for each lane, a warp's locals no longer fit in a cache.
constexpr std::uint64_t most_local_bytes = std::uint64_t{16} * 1024;

bool has_large_locals(const Module& module) {
  std::uint64_t bytes = 0;
  for (const Variable& variable : module.variables) {
    if (variable.space == Space::local) bytes += variable.size;
  }
  return bytes > most_local_bytes;
}

/// Lanes that straddle the rows of a group would need gathers, so short rows get short vectors,
/// unless the kernel can tell where warps end.
VectorTarget fitted_to_rows(const Module& module, VectorTarget target) {
  constexpr std::uint32_t fewest_lanes = 4;
  if (!module.group_size || threads_in(*module.group_size) == module.group_size->front())
    return target;
  bool sees_warps = false;
  module.functions[module.entry].walk([&](const Instruction& instruction) {
    const Op op = instruction.op;
    sees_warps |=
        op == Op::lane || (is_meeting(op) && op != Op::barrier && op != Op::barrier_count);
  });
  const std::uint32_t lanes = std::gcd(module.group_size->front(), target.lanes);
  if (!sees_warps && lanes >= fewest_lanes) target.lanes = lanes;
  return target;
}

/// Makes the entry what each thread of one warp runs, for that warp to do a piece of a row.
void lower_to_one_warp(Module& module, std::uint32_t lanes, std::uint32_t header_offset) {
  if (!module.group_size) return lower_launch_index_to_warp_loop(module, lanes);
  remove_warp_barriers_in_step(module);
  exchanges_are_in_step(module) ? lower_to_native_exchanges(module, lanes)
                                : lower_exchanges(module, lanes);
  lower_groups_to_warp_loops(module, lanes, header_offset);
  lower_launch_index_to_loop(module);
}

/// What the lanes of a warp shared is local to the one thread that runs them now.
void make_shared_local(Module& module, std::uint32_t lanes) {
  for (Variable& variable : module.variables) {
    if (variable.space != Space::shared) continue;
    variable.space = Space::local;
    const std::uint32_t vector_bytes = lanes * byte_size(Type::i32);
    if (variable.size >= vector_bytes)
      variable.alignment = std::max(variable.alignment, vector_bytes);
  }
}

}  // namespace

bool vectorize(Module& module, const VectorTarget& target) {
  clean_up(module);  // First, so that variables and functions that nothing uses do not count.
  give_lanes_their_locals(module, target.lanes);
  const Divergence divergence(module, target.lanes);
  if (grows_too_much(module, divergence, target)) return false;
  if (!target.ignores_cost && !vectors_pay(module, divergence, target)) return false;
  widen_to_lanes(module, divergence, target.lanes);
  checkpoint(module, "widen_to_lanes");
  make_shared_local(module, target.lanes);
  clean_up(module);
  lower_vectors(module, target);
  hoist_invariants(module);
  clean_up(module);
  return true;
}

std::uint32_t lower_to_vector_rows(Module& module, const VectorTarget& target,
                                   std::uint32_t header_offset) {
  if (target.lanes > 1 && !has_large_locals(module) && !may_spin(module)) {
    Module attempt = module;
    const VectorTarget fitted = fitted_to_rows(module, target);
    lower_to_one_warp(attempt, fitted.lanes, header_offset);
    if (vectorize(attempt, fitted)) {
      module = std::move(attempt);
      return fitted.lanes;
    }
  }
  restrict_wrap_promises(module);  // Before the loops, whose counters' promises hold.
  lower_exchanges(module, target.lanes);
  lower_groups_to_loops(module, target.lanes, header_offset);
  lower_launch_index_to_loop(module);
  return 1;
}

}  // namespace kiln::passes
