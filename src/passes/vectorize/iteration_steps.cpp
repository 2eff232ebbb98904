#include "passes/vectorize/iteration_steps.hpp"

#include <algorithm>
#include <utility>

#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// How far into an expression to look.
constexpr int search_depth = 8;

/// Of a value in an assumption, so that a few steps cannot wrap and come back into its range.
constexpr std::int64_t longest_step = 1 << 20;

class StepFinder {
 public:
  using Step = std::optional<IterationStep>;

  StepFinder(const Function& function, const LinearSteps& linear, const Instruction& loop,
             const CountedLoop& counted)
      : function_(function), linear_(linear), loop_(loop), counted_(counted) {}

  Step of(Value value, int depth) const {
    if (is_invariant(function_, loop_, value)) return IterationStep{};
    const auto counter = std::ranges::find(counted_.counters, value);
    if (counter != counted_.counters.end())
      return of_counter(counted_.next_counters[counter - counted_.counters.begin()]);

    const Instruction* operation = function_.definition(value);
    if (!operation || depth-- == 0) return {};
    switch (operation->op) {
      case Op::add:
      case Op::sub:
      case Op::offset: return of_sum(*operation, depth);
      case Op::bit_or:
        return is_exact(value) ? of_sum(*operation, depth) : of_low_bits(*operation, depth);
      case Op::mul:
      case Op::shl: return of_product(*operation, depth);
      case Op::sext:
      case Op::zext: return of_extension(*operation, depth);
      default: return {};
    }
  }

 private:
  bool is_exact(Value value) const { return linear_.step_to(value) != nullptr; }

  Step of_counter(Value next) const {
    const Instruction& move = *function_.definition(next);
    const auto constant = function_.constant(move.operands[1]);
    if (!constant) return {};
    const auto amount = static_cast<std::uint64_t>(constant->as_signed());
    return IterationStep{move.op == Op::sub ? 0 - amount : amount, is_exact(next)};
  }

  Step of_sum(const Instruction& sum, int depth) const {
    Step step = of(sum.operands[0], depth);
    const Step other = step ? of(sum.operands[1], depth) : Step{};
    if (!step || !other) return {};
    step->amount += sum.op == Op::sub ? 0 - other->amount : other->amount;
    step->extends &= other->extends && is_exact(sum.result());
    step->assumptions.insert(step->assumptions.end(), other->assumptions.begin(),
                             other->assumptions.end());
    return step;
  }

  Step of_product(const Instruction& product, int depth) const {
    const std::uint64_t factor = linear_.factor(product);
    Step step = factor != 0 ? of(product.operands[0], depth) : Step{};
    if (!step) return {};
    step->amount *= factor;
    step->extends &= is_exact(product.result());
    return step;
  }

  /// For an `or` with an invariant, whose low bits are zero.
  Step of_low_bits(const Instruction& both, int depth) const {
    Value high = both.operands[0];
    Value low = both.operands[1];
    if (!is_invariant(function_, loop_, high)) std::swap(high, low);
    const unsigned zeros = std::min(linear_.known(high).trailing_zeros(), 31U);
    if (!is_invariant(function_, loop_, high) || zeros == 0) return {};
    return assuming(low, of(low, depth), static_cast<std::int32_t>(low_bits(zeros)));
  }

  Step of_extension(const Instruction& extension, int depth) const {
    const Value word = extension.operands[0];
    Step step = of(word, depth);
    if (step && step->extends && is_exact(extension.result())) return step;
    return assuming(word, std::move(step), INT32_MAX);
  }

  static Step assuming(Value value, Step step, std::int32_t limit) {
    if (!step) return {};
    const auto amount = static_cast<std::int64_t>(step->amount);
    if (amount < -longest_step || amount > longest_step) return {};
    step->assumptions.push_back({value, static_cast<std::int32_t>(amount), limit});
    step->extends = true;
    return step;
  }

  const Function& function_;
  const LinearSteps& linear_;
  const Instruction& loop_;
  const CountedLoop& counted_;
};

}  // namespace

std::optional<IterationStep> find_iteration_step(const Function& function,
                                                 const LinearSteps& linear, const Instruction& loop,
                                                 const CountedLoop& counted, Value value) {
  return StepFinder(function, linear, loop, counted).of(value, search_depth);
}

}  // namespace kiln::passes
