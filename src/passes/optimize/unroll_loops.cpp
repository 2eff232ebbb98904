#include "passes/optimize/unroll_loops.hpp"

#include <algorithm>
#include <map>

#include "passes/analysis/split_pointer.hpp"
#include "passes/analysis/trip_count.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr TripCount usual_limit{.iterations = 33, .work = 400};

/// Constant offsets let a local array live in registers, and resolve views among the arguments.
constexpr TripCount limit_for_indexing{.iterations = 129, .work = 3000};

/// For a loop that asks to be unrolled. It only stops a runaway.
constexpr TripCount limit_on_request{.iterations = 1025, .work = 200'000};

/// For all loops of a function together, in instructions: what is left once the copies are folded.
/// The copies themselves may also be as many as the function has, so that one call does a large
/// function's loops as it does a small one's.
constexpr std::size_t most_growth = 20'000;

using Iterations = std::map<InstructionId, std::size_t>;

class Chooser {
 public:
  /// With no `limit`, it takes just the loops that ask.
  Chooser(const Module& module, const Function& function, std::optional<TripCount> limit)
      : module_(module),
        function_(function),
        limit_(limit),
        counter_(function),
        copies_left_(most_growth + function.size(function.body)) {}

  Iterations run() {
    visit(function_.body);
    return std::move(iterations_);
  }

 private:
  /// Running totals, so that what a region holds is the difference across it.
  struct Tally {
    std::size_t instructions = 0;
    std::size_t indexings = 0;
    std::size_t chosen = 0;
  };

  void visit(const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      const Tally before = tally_;
      ++tally_.instructions;
      if (indexes_small_memory(instruction)) ++tally_.indexings;
      for (const Region& inner : instruction.regions) visit(inner);
      if (instruction.op == Op::loop && tally_.chosen == before.chosen)
        consider(instruction, before);
    }
  }

  bool indexes_small_memory(const Instruction& instruction) const {
    const auto is_small = [&](Value pointer) {
      const VariableId root = evident_root(function_, pointer);
      const Space space = root ? module_.variables[root].space : Space::generic;
      return space == Space::local || space == Space::arguments;
    };
    if (instruction.op == Op::loop) return std::ranges::any_of(instruction.operands, is_small);
    return instruction.op == Op::offset && !function_.constant(instruction.operands[1]) &&
           is_small(instruction.operands[0]);
  }

  void consider(const Instruction& loop, const Tally& before) {
    if (!limit_) return grant(loop);
    if (loop.attributes.unroll == Unroll::never) return;
    const bool indexes = tally_.indexings != before.indexings;
    const auto count = counter_.count(loop, indexes ? limit_for_indexing : *limit_);
    if (!count) return;
    const std::size_t size = tally_.instructions - before.instructions;
    const std::size_t copies = count->iterations * size;
    const std::size_t growth = std::max(std::min(count->work, copies), size) - size;
    if (copies > copies_left_ || growth > growth_left_) return;
    copies_left_ -= copies;
    growth_left_ -= growth;
    choose(loop, *count);
  }

  void grant(const Instruction& loop) {
    if (loop.attributes.unroll != Unroll::whole) return;
    if (const auto count = counter_.count(loop, limit_on_request)) choose(loop, *count);
  }

  void choose(const Instruction& loop, TripCount count) {
    iterations_.emplace(loop.id, count.iterations);
    ++tally_.chosen;
  }

  const Module& module_;
  const Function& function_;
  std::optional<TripCount> limit_;
  TripCounter counter_;
  Tally tally_;
  Iterations iterations_;
  std::size_t copies_left_;
  std::size_t growth_left_ = most_growth;
};

/// The loop becomes a block around one block for each iteration, whose results start the next.
class Unroller : public Rewriter {
 public:
  Unroller(const Function& function, Builder& builder, const Iterations& iterations)
      : Rewriter(function, builder), iterations_(iterations) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::loop && iterations_.contains(instruction.id)) {
      unroll(instruction);
    } else if (instruction.op == Op::repeat && iterations_.contains(instruction.target())) {
      end_iteration(instruction);
    } else {
      copy(instruction);
    }
  }

  void unroll(const Instruction& loop) {
    bind(loop.results, build.block(source.types(loop.results), [&](const Instruction& whole) {
      bind(loop, whole);
      bind(loop.parameters(), map(loop.operands));
      for (std::size_t left = iterations_.at(loop.id); left > 1; --left) {
        bind(loop.parameters(),
             build.block(source.types(loop.parameters()), [&](const Instruction& iteration) {
               iteration_ = &iteration;
               rewrite_region(loop.regions[0]);
             }));
      }
      iteration_ = nullptr;
      rewrite_region(loop.regions[0]);
    }));
  }

  void end_iteration(const Instruction& repeat) {
    if (iteration_ != nullptr) {
      build.exit(*iteration_, map(repeat.operands));
    } else {
      build.append({Op::unreachable});
    }
  }

  const Iterations& iterations_;
  const Instruction* iteration_ = nullptr;  ///< None in the last iteration.
};

bool unroll_within(Module& module, std::optional<TripCount> limit) {
  bool changed = false;
  for (Function& function : module.functions) {
    const Iterations iterations = Chooser(module, function, limit).run();
    if (iterations.empty()) continue;
    rewrite_function<Unroller>(function, iterations);
    changed = true;
  }
  return changed;
}

}  // namespace

bool unroll_loops(Module& module) { return unroll_within(module, usual_limit); }

bool unroll_on_request(Module& module) { return unroll_within(module, std::nullopt); }

bool unroll_larger_loops(Module& module) {
  return unroll_within(module, TripCount{usual_limit.iterations, 3 * usual_limit.work});
}

}  // namespace kiln::passes
