#include "passes/vectorize/cost.hpp"

#include <algorithm>
#include <bit>

#include "passes/analysis/speculation.hpp"
#include "passes/vectorize/tiles.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr double iterations_of_a_loop = 8;

/// Where the two look alike, scalar code compiles sooner and has fewer ways to be slow.
constexpr double margin = 0.85;

/// How much more often some lane takes a side of a divergent branch than a given lane does.
constexpr double spread_of_sides = 1.7;

/// Of one vector's threads, in instructions. Arithmetic that forms addresses costs little either
/// way, and is left out. So is whatever is not varying, which is mostly that.
struct Cost {
  double scalar = 0;
  double vector = 0;
  bool is_simple = true;  ///< Whether a compiler could vectorise a loop around the scalar code.

  void add(Cost more, double scalar_times = 1, double vector_times = 1) {
    scalar += more.scalar * scalar_times;
    vector += more.vector * vector_times;
    is_simple &= more.is_simple;
  }
};

/// No processor gathers bytes or half words.
bool has_gather_for(const Instruction& access, const VectorTarget& target) {
  return target.has_masked_accesses && access.attributes.width == 0;
}

class Estimator {
 public:
  Estimator(const Function& function, const LaneDivergence::OfFunction& facts,
            const Table<Function, Cost>& callees, const VectorTarget& target)
      : function_(function),
        facts_(facts),
        callees_(callees),
        target_(target),
        lanes_(target.lanes),
        is_data_(function.values) {}

  Cost of(const Region& region) {
    Cost total;
    for (const InstructionId id : region) total.add(of(function_.instructions[id]));
    return total;
  }

 private:
  Cost of(const Instruction& instruction) {
    const bool reads_data =
        !is_pure(instruction.op) ||
        std::ranges::any_of(instruction.operands, [&](Value value) { return is_data_[value]; });
    for (const Value result : instruction.results)
      is_data_[result] = reads_data && facts_.progression(result).is_varying();

    if (instruction.op == Op::loop) return of_loop(instruction);
    if (is_construct(instruction.op)) return of_branch(instruction);
    if (is_access(instruction.op)) {
      const auto items = static_cast<double>(items_of(instruction));
      return {items * lanes_, items * of_item(instruction),
              !is_serial(instruction) && !is_data_[instruction.operands[0]]};
    }
    if (instruction.op == Op::call) {
      return {callees_[instruction.callee()].scalar, callees_[instruction.callee()].vector, false};
    }
    // Scalar code passes these through memory, and ends its loop over threads twice.
    if (instruction.op == Op::read_lane || instruction.op == Op::ballot)
      return {4 * lanes_, 2, false};
    if (!is_pure(instruction.op) || !facts_.progression(instruction.result()).is_varying())
      return {};
    const bool is_addressing =
        instruction.op == Op::offset || instruction.op == Op::sext || instruction.op == Op::shl;
    return is_addressing ? Cost{} : Cost{lanes_, of_arithmetic(instruction)};
  }

  Cost of_loop(const Instruction& loop) {
    Cost iteration = of(loop.regions[0]);
    const bool diverges = facts_.end_of(loop.id).gathers;
    const bool carries_floats = std::ranges::any_of(function_.types(loop.parameters()), is_float);
    if (target_.vectorizes_simple_loops && iteration.is_simple && !diverges && !carries_floats) {
      iteration.scalar /= lanes_ / 3;
    }
    Cost total{.is_simple = false};
    total.add(iteration, iterations_of_a_loop,
              iterations_of_a_loop * (diverges ? spread_of_sides : 1));
    return total;
  }

  Cost of_branch(const Instruction& branch) {
    if (branch.op == Op::block) return of(branch.regions[0]);
    const double share = 1.0 / static_cast<double>(branch.regions.size());
    const bool diverges = !facts_.progression(branch.operands[0]).is_uniform();
    Cost total = diverges ? Cost{lanes_, 4} : Cost{};
    for (const Region& side : branch.regions)
      total.add(of(side), share, diverges ? share * spread_of_sides : share);
    return total;
  }

  double of_item(const Instruction& access) const {
    const Progression pointer = facts_.progression(access.operands[0]);
    const bool counts = is_integer_add(access) && pointer.is_uniform() &&
                        facts_.progression(access.operands[1]).is_uniform();
    if (is_serial(access) && !counts) return 6 * lanes_;
    // A row's access, and a shuffle for each round of the transposition.
    if (is_tile(access, pointer, target_.lanes)) return 1 + std::countr_zero(target_.lanes);
    if (is_together(pointer, function_.accessed_bytes(access))) return 1;
    return (access.op == Op::load && has_gather_for(access, target_) ? 1.25 : 2.5) * lanes_;
  }

  double of_arithmetic(const Instruction& instruction) const {
    const Op op = instruction.op;
    const Type result = with_lanes(function_.type(instruction.result()), target_.lanes);
    const Type operand = with_lanes(function_.type(instruction.operands.back()), target_.lanes);
    const bool is_wide = std::max(bit_width(result), bit_width(operand)) == 64;
    if (is_integer_division(op) || op == Op::umul_high) return is_wide ? 3 * lanes_ : 4;
    const bool is_missing =
        target_.computes != nullptr && op != Op::select && !target_.computes(op, result, operand);
    if (is_missing) return 3 * lanes_;
    return is_wide ? 2 : 1;
  }

  const Function& function_;
  const LaneDivergence::OfFunction& facts_;
  const Table<Function, Cost>& callees_;
  const VectorTarget& target_;
  double lanes_;
  Table<ValueInfo, bool> is_data_;  ///< Whether it varies with what is in memory.
};

}  // namespace

bool grows_too_much(const Module& module, const LaneDivergence& divergence,
                    const VectorTarget& target) {
  constexpr std::size_t most_accesses_by_lane = 1024;
  std::size_t count = 0;
  for (const FunctionId id : module.functions.handles()) {
    const Function& function = module.functions[id];
    function.walk([&](const Instruction& access) {
      if (!is_access(access.op) || has_gather_for(access, target)) return;
      if (!is_together(divergence[id].progression(access.operands[0]),
                       function.accessed_bytes(access)))
        count += target.lanes;
    });
  }
  return count > most_accesses_by_lane;
}

bool vectors_pay(const Module& module, const LaneDivergence& divergence,
                 const VectorTarget& target) {
  Table<Function, Cost> costs(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    costs[id] = Estimator(function, divergence[id], costs, target).of(function.body);
  }
  return costs[module.entry].vector <= margin * costs[module.entry].scalar;
}

}  // namespace kiln::passes
