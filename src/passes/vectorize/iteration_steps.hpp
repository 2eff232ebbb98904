// What each iteration of a counted loop adds to a value.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "passes/analysis/counted_loop.hpp"
#include "passes/analysis/linear_steps.hpp"

namespace kiln::passes {

/// Not all arithmetic keeps a step. An unsigned index may wrap before it is widened, and
/// `(row << 10) | column` is a sum only while the column is below 1024. So a step may hold only for
/// as long as some other value, which moves by its own `step`, stays between 0 and `limit`.
struct Assumption {
  ir::Value value;
  std::int32_t step;
  std::int32_t limit;
};

struct IterationStep {
  std::uint64_t amount = 0;  ///< With wrapping.
  bool extends = true;       ///< Whether the value's sign extension has that step too.
  std::vector<Assumption> assumptions{};
};

/// Nothing unless it is a constant. The value then comes from the counters by arithmetic alone.
std::optional<IterationStep> find_iteration_step(const ir::Function& function,
                                                 const LinearSteps& linear,
                                                 const ir::Instruction& loop,
                                                 const CountedLoop& counted, ir::Value value);

/// Whether the value is a constant, or is defined before the loop.
inline bool is_invariant(const ir::Function& function, const ir::Instruction& loop,
                         ir::Value value) {
  return function.constant(value) || value < loop.parameters().front();
}

}  // namespace kiln::passes
