#pragma once

#include <optional>
#include <span>

#include "frontend/accesses/formulas.hpp"

namespace kiln::frontend {

/// A loop's parameter that moves by the same step in each iteration.
struct Counter {
  Formula::Number symbol;  ///< Stands for it in any iteration.
  Formula::Number first;
  Formula::Number step;

  /// What `next`, its value for the next iteration, adds to the symbol. Nothing if that may change.
  static std::optional<Formula::Number> step_to(Formulas& formulas, Formula::Number symbol,
                                                Formula::Number next);
  Formula::Number in_iteration(Formulas& formulas, Formula::Number iteration) const;
};

struct LastIteration {
  Formula::Number number;    ///< An i64, counted from zero.
  Formula::Number is_valid;  ///< If not, the loop ends only by wrapping around, or never.
};

/// Of a loop that repeats while `goes_on`, if that compares one of its counters with a fixed bound.
std::optional<LastIteration> find_last_iteration(Formulas& formulas, Formula::Number goes_on,
                                                 std::span<const Counter> counters);

}  // namespace kiln::frontend
