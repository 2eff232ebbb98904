#include "passes/coarsen/rows.hpp"

#include "passes/coarsen/cost.hpp"
#include "passes/coarsen/jam.hpp"
#include "passes/coarsen/tidy.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// In instructions, of a kernel that may take four rows, and two.
constexpr std::size_t largest_for_four = 200;
constexpr std::size_t largest_for_two = 400;

constexpr std::int64_t least_height = 64;
constexpr std::int64_t most_height = 1 << 30;

/// With fewer loads for each index, the cache keeps up as it is.
constexpr double least_loads = 9;
constexpr double least_share_saved = 0.3;

/// The loads that differ between indices, at a guess of how often each runs.
double count_loads(const Function& kernel, const Variation& variation, const Region& region) {
  double loads = 0;
  for (const InstructionId id : region) {
    const Instruction& instruction = kernel.instructions[id];
    if (instruction.op == Op::load && !variation.is_shared(instruction.operands[0])) loads += 1;
    for (const Region& inner : instruction.regions) {
      loads += (instruction.op == Op::loop ? guessed_iterations : 1) *
               count_loads(kernel, variation, inner);
    }
  }
  return loads;
}

double loads_for_each_row(Module& module, const AffineAccesses& accesses, std::uint32_t rows) {
  Function trial = declaration_like(accesses.entry);
  Builder build(trial);
  const Value x = build.position(Op::launch_index, 0);
  emit_in_step(accesses, build, {x, build.position(Op::launch_index, 1), 1, 1, rows});
  tidy(module, trial);
  return count_loads(trial, Variation(module, trial, true), trial.body) / rows;
}

}  // namespace

bool has_loads_to_share(const Module& module) {
  const Function& entry = module.functions[module.entry];
  return can_coarsen(module) &&
         count_loads(entry, Variation(module, entry, true), entry.body) >= least_loads;
}

std::uint32_t rows_to_take(Module& module, const AffineAccesses& accesses, std::int64_t height,
                           bool ignores_cost) {
  const Function& entry = accesses.entry;
  const std::size_t size = entry.size(entry.body);
  const Function& plain = module.functions[module.entry];
  if (index_type(plain, 0) != Type::i32 || index_type(plain, 1) != Type::i32 ||
      height > most_height || size > largest_for_two) {
    return 1;
  }
  const std::uint32_t rows = size <= largest_for_four ? 4 : 2;
  if (ignores_cost) return rows;
  if (height < least_height || has_divergent_loop(accesses) || has_slow_step(accesses)) return 1;
  const double alone = loads_for_each_row(module, accesses, 1);
  const bool gains = alone >= least_loads &&
                     loads_for_each_row(module, accesses, rows) <= (1 - least_share_saved) * alone;
  return gains ? rows : 1;
}

}  // namespace kiln::passes
