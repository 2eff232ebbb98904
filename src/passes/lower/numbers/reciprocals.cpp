#include "passes/lower/numbers/reciprocals.hpp"

#include <algorithm>
#include <optional>

#include "passes/analysis/known_bits.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/optimize/folding/divider.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

bool divides_by_constant(const Function& function, const Instruction& instruction,
                         unsigned least_bits) {
  if (!is_integer_division(instruction.op)) return false;
  const std::optional<Constant> divisor = function.constant(instruction.operands[1]);
  return divisor && divisor->bits != 0 && bit_width(divisor->type) >= least_bits;
}

class DivisionRewriter : public Rewriter {
 public:
  DivisionRewriter(const Function& function, Builder& builder, const Module& module)
      : Rewriter(function, builder), module_(module), known_(find_known_bits(module, function)) {}

 protected:
  /// `divide(divider)` gives its result.
  void replace(const Instruction& division, auto divide) {
    const Value dividend = division.operands[0];
    Folder folder(module_, build);
    bind(division.result(),
         divide(Divider(folder, division.op, map(dividend),
                        known_[dividend].is_non_negative(source.type(dividend)))));
  }

 private:
  const Module& module_;
  Table<ValueInfo, KnownBits> known_;
};

class ConstantDivisions final : public DivisionRewriter {
 public:
  ConstantDivisions(const Function& function, Builder& builder, const Module& module,
                    unsigned least_bits)
      : DivisionRewriter(function, builder, module), least_bits_(least_bits) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const auto divisor = divides_by_constant(source, instruction, least_bits_)
                             ? source.constant(instruction.operands[1])
                             : std::nullopt;
    if (!divisor) return void(copy(instruction));
    replace(instruction, [&](Divider divider) { return divider.by_constant(*divisor); });
  }

  unsigned least_bits_;
};

/// Writes the formulas for divisors, and gives each its place.
class Planner {
 public:
  Planner(const Module& module, ByteRange room)
      : module_(module), entry_(module.functions[module.entry]), room_(room), next_(room.offset) {}

  DivisorPlan plan;

  /// Where the host will put the Reciprocal, if it can.
  std::optional<std::uint32_t> place_for(const Instruction& division) {
    const std::size_t formulas_before = plan.formulas.size();
    steps_left_ = DivisorPlan::most_formulas;
    Number divisor = formula_for(division.operands[1]);
    if (divisor && is_signed_division(division.op)) divisor = magnitude(*divisor);
    const auto place = divisor ? place_of(*divisor) : std::nullopt;
    if (!place) plan.formulas.resize(formulas_before);
    return place;
  }

 private:
  using Number = std::optional<Formula::Number>;

  Number formula_for(Value value) {
    const Type type = entry_.type(value);
    if (steps_left_ == 0 || (!is_integer(type) && type != Type::boolean)) return {};
    --steps_left_;
    if (const auto constant = entry_.constant(value)) {
      return add({.type = type, .immediate = constant->bits});
    }
    const Instruction* step = entry_.definition(value);
    if (step && step->op == Op::load) return argument(*step);
    if (!step || !is_pure(step->op) || step->operands.empty()) return {};
    Formula formula{step->op, type};
    for (const Value operand : step->operands) {
      const Number number = formula_for(operand);
      if (!number) return {};
      formula.operands[formula.operand_count++] = *number;
    }
    return add(formula);
  }

  Number argument(const Instruction& load) {
    if (!reads_fixed_place(module_, entry_, load) || load.results.size() != 1) return {};
    const auto [base, offset] = split_pointer(entry_, load.operands[0]);
    const std::uint32_t bytes = entry_.accessed_bytes(load);
    const Space space = module_.variables[addressed_variable(entry_, base)].space;
    if (space != Space::arguments || offset + bytes > room_.offset) return {};
    return add({.op = Op::load,
                .type = entry_.type(load.result()),
                .width = static_cast<std::uint8_t>(bytes),
                .immediate = static_cast<std::uint64_t>(offset)});
  }

  Number magnitude(Formula::Number number) {
    const Type type = plan.formulas[number].type;
    const Number zero = add({.type = type});
    const Number negated = zero ? add({Op::sub, type, 0, 2, {*zero, number}}) : Number{};
    return negated ? add({Op::smax, type, 0, 2, {number, *negated}}) : Number{};
  }

  Number add(const Formula& formula) {
    std::vector<Formula>& formulas = plan.formulas;
    const auto number =
        static_cast<Formula::Number>(std::ranges::find(formulas, formula) - formulas.begin());
    if (number == DivisorPlan::most_formulas) return {};
    if (number == formulas.size()) formulas.push_back(formula);
    return number;
  }

  std::optional<std::uint32_t> place_of(Formula::Number divisor) {
    const auto known = std::ranges::find(plan.divisors, divisor, &DivisorPlan::Divisor::value);
    if (known != plan.divisors.end()) return known->offset;
    const std::uint32_t bytes = 2 * byte_size(plan.formulas[divisor].type);
    if (next_ + bytes > room_.offset + room_.size) return {};
    plan.divisors.push_back({divisor, next_});
    return std::exchange(next_, next_ + bytes);
  }

  const Module& module_;
  const Function& entry_;
  ByteRange room_;
  std::uint32_t next_;
  std::size_t steps_left_ = 0;
};

using Places = Table<Instruction, std::optional<std::uint32_t>>;

class LaunchDivisions final : public DivisionRewriter {
 public:
  LaunchDivisions(const Function& entry, Builder& builder, const Module& module,
                  const Places& places)
      : DivisionRewriter(entry, builder, module),
        arguments_(module.find_variable(Space::arguments)),
        places_(places) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const std::optional<std::uint32_t> place = places_[instruction.id];
    if (!place) return void(copy(instruction));
    const Type type = source.type(instruction.result());
    const Value multiplier = argument(type, *place);
    const Value shift = argument(Type::i32, *place + byte_size(type));
    replace(instruction, [&](Divider divider) {
      return divider.by_reciprocal(map(instruction.operands[1]), multiplier, shift);
    });
  }

  Value argument(Type type, std::uint32_t offset) {
    return build.load(type, build.offset(build.address(arguments_), offset));
  }

  VariableId arguments_;
  const Places& places_;
};

}  // namespace

bool multiply_for_constant_divisors(Module& module, unsigned least_bits) {
  const auto matters = [&](const Function& function, const Instruction& instruction) {
    return divides_by_constant(function, instruction, least_bits);
  };
  return rewrite_functions_with<ConstantDivisions>(module, matters, module, least_bits);
}

DivisorPlan multiply_for_launch_divisors(Module& module, ByteRange room, unsigned least_bits) {
  Function& entry = module.functions[module.entry];
  Planner planner(module, room);
  Places places(entry.instructions);
  entry.walk([&](const Instruction& division) {
    if (is_integer_division(division.op) && !entry.constant(division.operands[1]) &&
        bit_width(entry.type(division.result())) >= least_bits) {
      places[division.id] = planner.place_for(division);
    }
  });
  if (!planner.plan.divisors.empty()) rewrite_function<LaunchDivisions>(entry, module, places);
  return std::move(planner.plan);
}

}  // namespace kiln::passes
