#include "passes/vectorize/cost.hpp"

#include <algorithm>

namespace kiln::passes {

using namespace ir;

namespace {

constexpr double rounds_of_a_loop = 8;

/// How much more often some lane takes a side of a divergent branch than a given lane does.
constexpr double spread_of_sides = 1.7;

/// Of one warp, in instructions. Arithmetic that is not varying mostly forms addresses, which costs
/// little either way, and is left out.
struct Cost {
  double scalar = 0;
  double vector = 0;

  void add(Cost more, double scalar_times = 1, double vector_times = 1) {
    scalar += more.scalar * scalar_times;
    vector += more.vector * vector_times;
  }
};

class Estimator {
 public:
  Estimator(const Function& function, const Divergence::OfFunction& facts,
            const Table<Function, Cost>& callees, const VectorTarget& target)
      : function_(function),
        facts_(facts),
        callees_(callees),
        target_(target),
        lanes_(target.lanes) {}

  Cost of(const Region& region) const {
    Cost total;
    for (const InstructionId id : region) total.add(of(function_.instructions[id]));
    return total;
  }

 private:
  Cost of(const Instruction& instruction) const {
    if (is_construct(instruction.op)) return of_construct(instruction);
    if (instruction.op == Op::call) return callees_[instruction.callee()];
    if (is_access(instruction.op)) return {lanes_, of_access(instruction)};
    // Scalar code passes these through memory, and ends its loop over threads twice.
    if (instruction.op == Op::shuffle || instruction.op == Op::ballot) return {10 * lanes_, 2};
    if (!is_pure(instruction.op) || !facts_.shape(instruction.result()).is_varying()) return {};
    return {lanes_, of_arithmetic(instruction)};
  }

  Cost of_construct(const Instruction& construct) const {
    const bool is_loop = construct.op == Op::loop;
    const double share =
        is_loop ? rounds_of_a_loop : 1.0 / static_cast<double>(construct.regions.size());
    const bool diverges = construct.op != Op::block && facts_.ends[construct.id].gathers;
    Cost total{lanes_, diverges ? 4.0 : 1.0};
    for (const Region& region : construct.regions) {
      total.add(of(region), share, diverges ? share * spread_of_sides : share);
    }
    return total;
  }

  double of_access(const Instruction& access) const {
    if (is_serial(access)) return 5 * lanes_;
    const Shape pointer = facts_.shape(access.operands[0]);
    const bool is_together =
        pointer.stride == 0 || std::cmp_equal(pointer.stride, function_.accessed_bytes(access));
    if (!pointer.is_varying() && is_together) return 1;
    return (target_.has_masked_accesses && access.op == Op::load ? 1.5 : 2.5) * lanes_;
  }

  double of_arithmetic(const Instruction& instruction) const {
    const Op op = instruction.op;
    const Type result = with_lanes(function_.type(instruction.result()), target_.lanes);
    const Type operand = with_lanes(function_.type(instruction.operands.back()), target_.lanes);
    const bool is_wide = std::max(bit_width(result), bit_width(operand)) == 64;
    const bool divides = op == Op::sdiv || op == Op::udiv || op == Op::srem || op == Op::urem;
    if (divides || op == Op::umul_high) return is_wide ? 3 * lanes_ : 4;
    const bool is_missing =
        target_.computes != nullptr && op != Op::select && !target_.computes(op, result, operand);
    if (is_missing) return 3 * lanes_;
    return is_wide ? 2 : 1;
  }

  const Function& function_;
  const Divergence::OfFunction& facts_;
  const Table<Function, Cost>& callees_;
  const VectorTarget& target_;
  double lanes_;
};

}  // namespace

bool vectors_pay(const Module& module, const Divergence& divergence, const VectorTarget& target) {
  Table<Function, Cost> costs(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    costs[id] = Estimator(function, divergence[id], costs, target).of(function.body);
  }
  return costs[module.entry].vector < costs[module.entry].scalar;
}

}  // namespace kiln::passes
