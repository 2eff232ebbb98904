#include "frontend/accesses/last_iteration.hpp"

#include <utility>

namespace kiln::frontend {
namespace {

using ir::Op;
using ir::Type;
using Number = Formula::Number;

bool is_fixed(const Formulas& formulas, Number number) {
  return formulas.dependence(number) != Formulas::Dependence::symbol;
}

/// A value that is `first + iteration * step`, both of them i64.
struct Progression {
  Number first;
  Number step;
  bool must_not_be_negative = false;
};

std::optional<Progression> as_progression(Formulas& formulas, Number value,
                                          std::span<const Counter> counters) {
  for (const Op widening : {Op::sext, Op::zext}) {
    const auto narrow = formulas.operands_of(value, widening);
    auto found = narrow ? as_progression(formulas, (*narrow)[0], counters) : std::nullopt;
    if (!found) continue;
    found->must_not_be_negative |= widening == Op::zext;
    return found;
  }
  for (const Counter& counter : counters) {
    if (const auto lead = Counter::step_to(formulas, counter.symbol, value)) {
      return Progression{formulas.resized(formulas.op(Op::add, counter.first, *lead), Type::i64),
                         formulas.resized(counter.step, Type::i64)};
    }
  }
  return {};
}

}  // namespace

std::optional<Number> Counter::step_to(Formulas& formulas, Number symbol, Number next) {
  if (next == symbol) return formulas.constant({formulas[symbol].type, 0});
  const Formula sum = formulas[next];
  if (sum.op != Op::add && sum.op != Op::sub) return {};
  auto [moving, fixed, unused] = sum.operands;
  if (sum.op == Op::add && is_fixed(formulas, moving)) std::swap(moving, fixed);
  const auto rest = is_fixed(formulas, fixed) ? step_to(formulas, symbol, moving) : std::nullopt;
  if (!rest) return {};
  return formulas.op(sum.op, *rest, fixed);
}

Number Counter::in_iteration(Formulas& formulas, Number iteration) const {
  const Number steps = formulas.resized(iteration, formulas[first].type);
  return formulas.op(Op::add, first, formulas.op(Op::mul, steps, step));
}

std::optional<LastIteration> find_last_iteration(Formulas& formulas, Number goes_on,
                                                 std::span<const Counter> counters) {
  const auto negated = formulas.operands_of(goes_on, Op::bit_xor);
  const bool is_negated = negated && (*negated)[1] == formulas.boolean(true);
  const Formula test = formulas[is_negated ? (*negated)[0] : goes_on];
  const bool must_meet = test.op == (is_negated ? Op::eq : Op::ne);
  const bool is_unsigned = test.op == Op::ult || test.op == Op::ule;
  if (!must_meet && !is_unsigned && test.op != Op::slt && test.op != Op::sle) return {};

  const std::size_t side = is_fixed(formulas, test.operands[1]) ? 0 : 1;
  const auto moving = as_progression(formulas, test.operands[side], counters);
  if (!moving || !is_fixed(formulas, test.operands[1 - side])) return {};
  const Number bound = formulas.resized(test.operands[1 - side], Type::i64);

  const Number zero = formulas.i64(0);
  const Number one = formulas.i64(1);
  const auto at_least = [&](Number a, Number b) { return formulas.compare(Op::sle, b, a); };
  Number is_valid = formulas.boolean(true);
  if (is_unsigned || moving->must_not_be_negative) {
    is_valid = formulas.both(at_least(moving->first, zero), at_least(bound, zero));
  }
  Number distance = formulas.op(Op::sub, bound, moving->first);
  if (must_meet) {
    const Number iterations = formulas.op(Op::sdiv, distance, moving->step);
    const Number covered = formulas.op(Op::mul, iterations, moving->step);
    is_valid = formulas.both(is_valid, formulas.compare(Op::eq, covered, distance));
    return LastIteration{iterations, formulas.both(is_valid, at_least(iterations, zero))};
  }

  // Mirrored if need be, the loop goes on while a rising value is below its bound.
  Number step = moving->step;
  if ((side == 0) == is_negated) {
    distance = formulas.op(Op::sub, zero, distance);
    step = formulas.op(Op::sub, zero, step);
  }
  const bool goes_on_at_bound = (test.op == Op::sle || test.op == Op::ule) != is_negated;
  if (goes_on_at_bound) distance = formulas.op(Op::add, distance, one);
  const Number rounded_up = formulas.op(Op::add, distance, formulas.op(Op::sub, step, one));
  return LastIteration{formulas.op(Op::smax, formulas.op(Op::sdiv, rounded_up, step), zero),
                       formulas.both(is_valid, at_least(step, one))};
}

}  // namespace kiln::frontend
