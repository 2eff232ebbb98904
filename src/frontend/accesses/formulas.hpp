#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "image/access_summary.hpp"

namespace kiln::frontend {

/// Builds formulas, and gives equal ones the same number.
class Formulas {
 public:
  using Number = Formula::Number;

  /// What a formula changes with.
  enum class Dependence : std::uint8_t { launch, thread, symbol };

  const Formula& operator[](Number number) const { return formulas_[number]; }
  Dependence dependence(Number number) const { return dependences_[number]; }
  std::optional<ir::Constant> constant_of(Number number) const;

  Number constant(ir::Constant value);
  Number boolean(bool value) { return constant({ir::Type::boolean, value ? 1U : 0U}); }
  Number i64(std::int64_t value) {
    return constant({ir::Type::i64, static_cast<std::uint64_t>(value)});
  }
  Number argument(ir::Type type, std::uint64_t offset, std::uint8_t bytes);
  /// `launch_index`, or one of the operations that place a thread in its grid.
  Number place(ir::Op op, ir::Type type, unsigned axis);
  /// A new unknown, such as a loop's counter in any iteration.
  Number symbol(ir::Type type);

  /// Folds constants, and conditions that are always true or false.
  Number op(ir::Op op, ir::Type type, const std::vector<Number>& operands);
  /// One whose result has the type of its operands.
  Number op(ir::Op operation, Number a, Number b) {
    return op(operation, formulas_[a].type, {a, b});
  }
  Number compare(ir::Op operation, Number a, Number b) {
    return op(operation, ir::Type::boolean, {a, b});
  }
  Number both(Number a, Number b) { return op(ir::Op::bit_and, a, b); }
  Number either(Number a, Number b) { return op(ir::Op::bit_or, a, b); }
  Number negation(Number a) { return op(ir::Op::bit_xor, a, boolean(true)); }
  /// As the i64 or i32 with the same signed value.
  Number resized(Number a, ir::Type type);

  /// If `number` is the result of that operation, its operands.
  std::optional<std::array<Number, 3>> operands_of(Number number, ir::Op op) const;

 private:
  Number add(const Formula& formula, Dependence dependence);
  std::optional<Number> simplified(ir::Op op, const std::vector<Number>& operands);

  std::vector<Formula> formulas_;
  std::vector<Dependence> dependences_;
  std::map<Formula, Number> numbers_;
};

}  // namespace kiln::frontend
