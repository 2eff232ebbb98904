#include "passes/analysis/trip_count.hpp"

#include <algorithm>

#include "ir/evaluate.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

TripCounter::TripCounter(const Function& function)
    : function_(function), bindings_(function.values), exits_(function.instructions) {}

std::optional<TripCount> TripCounter::count(const Instruction& loop, TripCount limit) {
  loop_ = &loop;
  work_ = 0;
  next_iteration_ = facts(loop.operands);
  std::size_t iterations = 0;
  while (next_iteration_) {
    assign(loop.parameters(), *next_iteration_);
    next_iteration_.reset();
    decided_a_condition_ = false;
    run(loop.regions[0]);
    const bool is_hopeless = next_iteration_ && !decided_a_condition_;
    if (is_hopeless || ++iterations > limit.iterations || work_ > limit.work) return std::nullopt;
  }
  return TripCount{iterations, work_};
}

TripCounter::Fact TripCounter::fact(Value value) const {
  if (const auto constant = function_.constant(value)) return Term{{}, constant->bits};
  if (bindings_[value].loop == loop_) return bindings_[value].fact;
  const Instruction* step = function_.definition(value);
  if (step && (step->op == Op::add || step->op == Op::offset)) {
    if (const auto constant = function_.constant(step->operands[1])) {
      return Term{step->operands[0], constant->bits};
    }
  }
  return Term{value};
}

TripCounter::Facts TripCounter::facts(const Values& values) const {
  Facts list;
  for (const Value value : values) list.push_back(fact(value));
  return list;
}

/// Values past the end of `facts` become unknown.
void TripCounter::assign(const Values& values, const Facts& facts) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    bindings_[values[index]] = {loop_, index < facts.size() ? facts[index] : std::nullopt};
  }
}

void TripCounter::run(const Region& region) {
  for (const InstructionId id : region) {
    const Instruction& instruction = function_.instructions[id];
    if (is_construct(instruction.op)) {
      if (!run_construct(instruction)) return;
    } else if (instruction.op == Op::exit) {
      arrive(exits_[instruction.target()], instruction.operands);
    } else if (instruction.op == Op::repeat) {
      if (instruction.target() == loop_->id) arrive(next_iteration_, instruction.operands);
    } else {
      const Fact result = is_pure(instruction.op) ? evaluate(instruction) : std::nullopt;
      for (const Value value : instruction.results) bindings_[value] = {loop_, result};
      if (!result) ++work_;
    }
  }
}

/// Returns whether the code after it can run.
bool TripCounter::run_construct(const Instruction& construct) {
  exits_[construct.id].reset();
  assign(construct.parameters(), {});
  const bool is_branch = construct.op == Op::if_else || construct.op == Op::switch_on;
  if (const Fact selector = is_branch ? fact(construct.operands[0]) : std::nullopt;
      selector && !selector->base) {
    decided_a_condition_ = true;
    run(construct.regions[construct.region_for(selector->bits)]);
  } else {
    work_ += construct.regions.size();
    for (const Region& region : construct.regions) run(region);
  }
  const std::optional<Facts>& results = exits_[construct.id];
  if (results) assign(construct.results, *results);
  return results.has_value();
}

void TripCounter::arrive(std::optional<Facts>& destination, const Values& values) const {
  if (!destination) destination = facts(values);
  for (std::size_t index = 0; index < values.size(); ++index) {
    if ((*destination)[index] != fact(values[index])) (*destination)[index].reset();
  }
}

TripCounter::Fact TripCounter::evaluate(const Instruction& instruction) {
  const bool is_logic = instruction.op == Op::bit_and || instruction.op == Op::bit_or;
  if (is_logic && function_.type(instruction.result()) == Type::boolean) {
    return evaluate_logic(instruction);
  }
  std::array<Term, 3> terms;
  std::array<Constant, 3> constants{};
  std::size_t count = 0;
  for (const Value operand : instruction.operands) {
    const Fact known = fact(operand);
    if (!known) return std::nullopt;
    terms[count] = *known;
    constants[count++] = {function_.type(operand), known->bits};
  }
  if (std::ranges::any_of(terms, [](Term term) { return static_cast<bool>(term.base); })) {
    return evaluate_relative(instruction, terms[0], terms[1]);
  }
  const auto result =
      ir::evaluate(instruction.op, function_.type(instruction.result()), {constants.data(), count});
  // A device may round a `mad` twice, and so take another way than we would.
  return result && instruction.op != Op::mad ? Fact(Term{{}, result->bits}) : std::nullopt;
}

/// A counter ends a loop whatever else its condition asks, as in `i < 8 && !found`.
TripCounter::Fact TripCounter::evaluate_logic(const Instruction& instruction) {
  const Term deciding{{}, instruction.op == Op::bit_or ? 1U : 0U};
  for (std::size_t side = 0; side < 2; ++side) {
    const Fact known = fact(instruction.operands[side]);
    if (!known || known->base) continue;
    decided_a_condition_ = true;
    return known == deciding ? known : fact(instruction.operands[1 - side]);
  }
  return std::nullopt;
}

TripCounter::Fact TripCounter::evaluate_relative(const Instruction& instruction, Term a,
                                                 Term b) const {
  const Type type = function_.type(instruction.operands[0]);
  const auto truth = [](bool value) { return Term{{}, value ? 1U : 0U}; };
  if ((instruction.op == Op::add || instruction.op == Op::offset) && !b.base) {
    return Term{a.base, (a.bits + b.bits) & low_bits(bit_width(type))};
  }
  if (a.base != b.base) return std::nullopt;
  if (instruction.op == Op::eq) return truth(a == b);
  if (instruction.op == Op::ne) return truth(a != b);
  if (type != Type::ptr) return std::nullopt;  // Integers may wrap between the two.
  const auto distance = static_cast<std::int64_t>(b.bits - a.bits);
  if (instruction.op == Op::ult) return truth(distance > 0);
  if (instruction.op == Op::ule) return truth(distance >= 0);
  return std::nullopt;
}

}  // namespace kiln::passes
