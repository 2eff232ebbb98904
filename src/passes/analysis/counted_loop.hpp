#pragma once

#include <cstdint>
#include <optional>

#include "ir/function.hpp"

namespace kiln::passes {

/// An inner loop whose only way out is a branch at its end, on its counters alone. A counter is a
/// parameter that moves by the same amount in each iteration. So whether later iterations will run
/// can be told without doing their work.
struct CountedLoop {
  /// The test holds at least until `value`, which moves by `step` in each iteration, reaches
  /// `bound`.
  struct Approach {
    ir::Value value;
    std::int64_t step;
    ir::Value bound;
    bool must_meet;  ///< Whether it holds on both sides of the bound.
  };

  ir::Values counters{};
  ir::Values next_counters{};
  ir::Value test;
  bool goes_on_if;  ///< The result of `test` that leads to `repeat`.
  const ir::Instruction* repeat;
  std::optional<Approach> approach{};

  ir::Region control{};      ///< Computes `test` and `next_counters`.
  ir::Region early_loads{};  ///< The read-only loads that the counters lead to, and those steps.
};

/// Nothing unless the loop is such a one, and has no effects but plain accesses.
std::optional<CountedLoop> as_counted_loop(const ir::Function& function,
                                           const ir::Instruction& loop);

}  // namespace kiln::passes
