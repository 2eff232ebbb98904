#include "passes/optimize/overlap_iterations.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "passes/analysis/counted_loop.hpp"
#include "passes/counted_loop_rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// In instructions. The second is for all loops of a function together.
constexpr std::size_t largest_loop = 64;
constexpr std::size_t most_growth = 6000;

struct Plan {
  CountedLoop counted;
  /// How many iterations to do at once, while that many are left. The rest then run one by one, so
  /// the last number is small.
  std::vector<std::int64_t> batches;
};
using Plans = std::map<InstructionId, Plan>;

std::vector<std::int64_t> batches_for(const CountedLoop& counted, std::size_t size) {
  constexpr std::size_t tiny_size = 15;
  constexpr std::size_t small_size = 40;
  // Without an approach, even a short loop would pay a test for each iteration of the longest
  // batch.
  if (!counted.approach || size >= small_size) return {4};
  return {size <= tiny_size ? 16 : 8, 4};
}

/// Zero if it loads nothing early.
std::int64_t deep_batch(const Function& function, const CountedLoop& counted, std::size_t size,
                        std::uint32_t words_in_flight) {
  constexpr std::size_t longest = 64;
  constexpr std::size_t largest_batch = 1500;
  std::size_t words = 0;
  function.walk(counted.early_loads, [&](const Instruction& step) {
    if (step.op == Op::load) words += divide_rounding_up(function.accessed_bytes(step), 4U);
  });
  if (!counted.approach || words == 0) return 0;
  return static_cast<std::int64_t>(
      std::bit_floor(std::min({words_in_flight / words, largest_batch / size, longest})));
}

bool has_load(const Function& function, const Region& region) {
  bool found = false;
  function.walk(region, [&](const Instruction& inner) { found |= inner.op == Op::load; });
  return found;
}

Plans plan_loops(const Function& function, std::uint32_t words_in_flight) {
  Plans plans;
  std::size_t growth = 0;
  function.walk([&](const Instruction& loop) {
    if (loop.op != Op::loop || loop.attributes.unroll == Unroll::never || growth > most_growth)
      return;
    const std::size_t size = function.size(loop.regions[0]);
    if (size > largest_loop || !has_load(function, loop.regions[0])) return;
    std::optional<CountedLoop> counted = as_counted_loop(function, loop);
    if (!counted) return;
    std::vector<std::int64_t> batches = batches_for(*counted, size);
    const std::int64_t deep = deep_batch(function, *counted, size, words_in_flight);
    if (deep > batches.front()) batches.insert(batches.begin(), deep);
    growth += size * static_cast<std::size_t>(std::reduce(batches.begin(), batches.end()));
    plans.emplace(loop.id, Plan{std::move(*counted), std::move(batches)});
  });
  return plans;
}

class Overlapper final : public CountedLoopRewriter {
 public:
  Overlapper(const Function& function, Builder& builder, const Plans& plans)
      : CountedLoopRewriter(function, builder), plans_(plans) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (&instruction == ending_.repeat) {
      build.exit(*ending_.batched_loop, map(instruction.operands));
    } else if (const auto plan = plans_.find(instruction.id); plan != plans_.end()) {
      rewrite_loop(instruction, plan->second);
    } else {
      copy(instruction);
    }
  }

  void rewrite_loop(const Instruction& loop, const Plan& plan) {
    bind(loop.results, build.block(source.types(loop.results), [&](const Instruction& whole) {
      bind(loop, whole);
      Values next = map(loop.operands);
      for (const std::int64_t iterations : plan.batches) {
        next = emit_batched_loop(loop, plan.counted, iterations, next);
      }
      build.exit(whole, emit(loop, {Op::loop, next, 0, {.unroll = Unroll::never}}).results);
    }));
  }

  /// Gives the parameters of the next iteration, unless it has ended the whole loop.
  Values emit_batched_loop(const Instruction& loop, const CountedLoop& counted,
                           std::int64_t iterations, const Values& initial) {
    const Types types = source.types(loop.parameters());
    bind(loop.parameters(), initial);
    return build.block(types, [&](const Instruction& block) {
      build.if_then(build.logical_not(surely_repeats(counted, iterations - 1)),
                    [&] { build.exit(block, initial); });
      build.exit(block, build.loop(initial, types, [&](const Instruction& batched) {
        emit_batch(loop, counted, iterations, batched);
      }));
    });
  }

  void emit_batch(const Instruction& loop, const CountedLoop& counted, std::int64_t iterations,
                  const Instruction& batched) {
    // The simplifier will have the iterations use these loads, in place of their own.
    bind(loop.parameters(), batched.parameters());
    for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
      if (iteration > 0) skip_iteration(counted);
      rewrite_region(counted.early_loads);
    }
    const Value has_next_batch = surely_repeats(counted, iterations);

    const Region& body = loop.regions[0];
    const Region work(body.begin(), body.end() - 2);
    Values parameters = batched.parameters();
    for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
      bind(loop.parameters(), parameters);
      rewrite_region(work);
      parameters = map(counted.repeat->operands);
    }
    build.if_then(has_next_batch, [&] { build.repeat(batched, parameters); });
    ending_ = {counted.repeat, &batched};
    rewrite_region({body.end() - 2, body.end()});
    ending_ = {};
  }

  const Plans& plans_;

  /// While the last iteration of a batch ends, its `repeat` leaves for the next loop.
  struct {
    const Instruction* repeat = nullptr;
    const Instruction* batched_loop = nullptr;
  } ending_;
};

}  // namespace

bool has_loop_to_overlap(const Module& module) {
  return std::ranges::any_of(
      module.functions, [](const Function& function) { return !plan_loops(function, 0).empty(); });
}

bool overlap_iterations(Module& module, std::uint32_t words_in_flight) {
  bool changed = false;
  for (Function& function : module.functions) {
    const Plans plans = plan_loops(function, words_in_flight);
    if (plans.empty()) continue;
    rewrite_function<Overlapper>(function, plans);
    changed = true;
  }
  return changed;
}

}  // namespace kiln::passes
