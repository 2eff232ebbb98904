#include "frontend/accesses/summarize.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "frontend/accesses/outline.hpp"

namespace kiln::frontend {
namespace {

using ir::Op;
using ir::Type;
using Number = Formula::Number;
using Dependence = Formulas::Dependence;

/// The host tries two more threads for each.
constexpr std::size_t most_turning_points = 8;

std::vector<Number*> formulas_of(Action& action) {
  if (action.kind != Action::Kind::failed_check) return {&action.condition, &action.position};
  return {&action.condition, &action.operands.front(), &action.operands.back()};
}

/// A check belongs to an access if that is on its line, and is made whenever the check is.
void find_checks_without_access(std::vector<Action>& actions, Formulas& formulas) {
  for (auto check = actions.begin(); check != actions.end(); ++check) {
    if (check->kind != Action::Kind::failed_check) continue;
    const auto parts = formulas.operands_of(check->condition, Op::bit_and);
    check->may_take_address = std::none_of(check, actions.end(), [&](const Action& access) {
      return access.kind != Action::Kind::failed_check && access.is_certain &&
             access.site.line == check->site.line && access.site.file == check->site.file &&
             (access.condition == formulas.boolean(true) ||
              (parts && access.condition == parts->front()));
    });
  }
}

/// A value that is a thread's index on one axis, plus something that all threads share.
struct ShiftedIndex {
  std::uint32_t axis;
  Number shift;  ///< An i64.
};

std::optional<ShiftedIndex> as_shifted_index(Formulas& formulas, Number value) {
  const Formula formula = formulas[value];
  const auto axis = static_cast<std::uint32_t>(formula.immediate);
  if (formula.op == Op::launch_index) return ShiftedIndex{axis, formulas.i64(0)};
  if (formula.op == Op::sext || formula.op == Op::zext || formula.op == Op::low_word) {
    return as_shifted_index(formulas, formula.operands[0]);
  }
  if (formula.op != Op::add && formula.op != Op::sub) return {};
  auto [moving, fixed, unused] = formula.operands;
  if (formula.op == Op::add && formulas.dependence(fixed) != Dependence::launch) {
    std::swap(moving, fixed);
  }
  if (formulas.dependence(fixed) != Dependence::launch) {
    // In a launch of groups, a sum with a thread's place is nearly always its global index.
    for (const Number term : {moving, fixed}) {
      const Formula& place = formulas[term];
      if (formula.op != Op::add || place.op != Op::thread_index) continue;
      return ShiftedIndex{static_cast<std::uint32_t>(place.immediate), formulas.i64(0)};
    }
    return {};
  }
  auto index = as_shifted_index(formulas, moving);
  if (index)
    index->shift = formulas.op(formula.op, index->shift, formulas.resized(fixed, Type::i64));
  return index;
}

std::optional<TurningPoint> turning_point_of(Formulas& formulas, Number value) {
  constexpr std::array turning{Op::eq,  Op::ne,   Op::slt,  Op::sle,    Op::ult,
                               Op::ule, Op::srem, Op::urem, Op::bit_and};
  const Formula formula = formulas[value];
  if (std::ranges::count(turning, formula.op) == 0) return {};
  auto [moving, limit, unused] = formula.operands;
  if (formulas.dependence(limit) != Dependence::launch) std::swap(moving, limit);
  const auto index = formulas.dependence(limit) == Dependence::launch
                         ? as_shifted_index(formulas, moving)
                         : std::nullopt;
  if (!index) return {};
  return TurningPoint{index->axis,
                      formulas.op(Op::sub, formulas.resized(limit, Type::i64), index->shift)};
}

/// The formulas that go into a summary.
class Selection {
 public:
  explicit Selection(const Formulas& formulas) : formulas_(formulas) {}

  const std::set<Number>& numbers() const { return numbers_; }

  /// Takes them with all that they need, unless there is no room for that.
  bool take(const std::vector<Number*>& wanted) {
    std::set<Number> added;
    std::vector<Number> pending;
    pending.reserve(wanted.size());
    for (const Number* number : wanted) pending.push_back(*number);
    while (!pending.empty()) {
      const Number next = pending.back();
      pending.pop_back();
      if (numbers_.contains(next) || !added.insert(next).second) continue;
      if (numbers_.size() + added.size() > AccessSummary::most_formulas) return false;
      const Formula& formula = formulas_[next];
      pending.insert(pending.end(), formula.operands.begin(),
                     formula.operands.begin() + formula.operand_count);
    }
    numbers_.merge(added);
    return true;
  }

 private:
  const Formulas& formulas_;
  std::set<Number> numbers_;
};

/// Only the accesses have a say, since the checks are what is to be tried there.
std::vector<TurningPoint> find_turning_points(std::vector<Action> actions, Formulas& formulas,
                                              Selection& selection) {
  Selection steering(formulas);
  for (Action& action : actions) {
    if (action.kind != Action::Kind::failed_check) steering.take(formulas_of(action));
  }
  std::vector<TurningPoint> points;
  std::set<std::pair<std::uint32_t, Number>> seen;
  for (const Number number : steering.numbers()) {
    auto point =
        points.size() < most_turning_points ? turning_point_of(formulas, number) : std::nullopt;
    if (point && seen.emplace(point->axis, point->index).second &&
        selection.take({&point->index})) {
      points.push_back(*point);
    }
  }
  return points;
}

bool has_erratic_position(std::vector<Action> actions, Formulas& formulas) {
  Selection positions(formulas);
  for (Action& action : actions) {
    if (action.is_certain && action.kind != Action::Kind::failed_check) {
      positions.take({&action.position});
    }
  }
  const auto moves = [&](Number number) {
    return formulas.dependence(number) == Dependence::thread;
  };
  return std::ranges::any_of(positions.numbers(), [&](Number number) {
    constexpr std::array folding{Op::bit_xor, Op::bit_or, Op::bit_and, Op::srem, Op::urem};
    const Formula formula = formulas[number];
    if (!moves(number) || formula.type == Type::boolean) return false;
    if (formula.op == Op::mul) return moves(formula.operands[0]) && moves(formula.operands[1]);
    if (formula.op == Op::bit_xor) {  // With all ones, it only turns the order round.
      const auto mask = formulas.constant_of(formula.operands[1]);
      if (mask && mask->as_signed() == -1) return false;
    }
    return std::ranges::count(folding, formula.op) != 0;
  });
}

void renumber(AccessSummary& summary, const Formulas& formulas, const Selection& selection) {
  std::vector<Number> order;
  const auto append = [&](Dependence dependence) {
    std::ranges::copy_if(selection.numbers(), std::back_inserter(order),
                         [&](Number number) { return formulas.dependence(number) == dependence; });
  };
  append(Dependence::launch);
  summary.shared_formulas = static_cast<std::uint32_t>(order.size());
  append(Dependence::thread);

  std::map<Number, Number> renumbered;
  for (const Number number : order) {
    Formula formula = formulas[number];
    for (Number& operand : std::span(formula.operands).first(formula.operand_count)) {
      operand = renumbered.at(operand);
    }
    renumbered.emplace(number, summary.formulas.size());
    summary.formulas.push_back(formula);
  }
  for (Action& action : summary.actions) {
    for (Number* number : formulas_of(action)) *number = renumbered.at(*number);
  }
  for (TurningPoint& point : summary.turning_points) point.index = renumbered.at(point.index);
}

}  // namespace

AccessSummary summarize_accesses(const Symbols& symbols, const ArgumentLayout& layout) {
  Formulas formulas;
  std::vector<Action> actions = run_in_outline(symbols, layout, formulas);
  find_checks_without_access(actions, formulas);

  AccessSummary summary;
  Selection selection(formulas);
  std::set<std::tuple<Action::Kind, Number, std::uint32_t, Number, bool>> seen;
  for (Action& action : actions) {
    const bool is_needed =
        action.condition != formulas.boolean(false) &&
        seen.emplace(action.kind, action.condition, action.view, action.position, action.is_certain)
            .second;
    if (is_needed && summary.actions.size() < AccessSummary::most_formulas &&
        selection.take(formulas_of(action))) {
      summary.actions.push_back(std::move(action));
    }
  }
  summary.turning_points = find_turning_points(summary.actions, formulas, selection);
  summary.is_erratic = has_erratic_position(summary.actions, formulas);
  renumber(summary, formulas, selection);
  return summary;
}

}  // namespace kiln::frontend
