#include "passes/coarsen/split_rows.hpp"

#include <gtest/gtest.h>

#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"
#include "support/image_kernels.hpp"
#include "support/run_passes.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;

/// Stores a mixture of its index's quotient by `a`, and its remainder by `b` and what that leaves.
Module dividing(std::string_view a, std::string_view b) {
  Module module = elementwise(4, format(R"(
      %quotient: i32 = sdiv %x, {0}
      %rest: i32 = srem %x, {1}
      %whole: i32 = bit_and %x, i32 -16
      %scaled: i32 = mul %quotient, i32 1000003
      %sum: i32 = add %scaled, %rest
      %v: i32 = bit_xor %sum, %whole
      store %to, %v [align 4])",
                                        a, b));
  run_passes(optimize, module);
  return module;
}

TEST(SplitRows, FindsTheLengthsThatTheIndexIsDividedBy) {
  EXPECT_EQ(row_lengths(dividing("i32 48", "i32 8")), (std::vector<std::int64_t>{8, 16, 48}));
  EXPECT_EQ(row_lengths(dividing("%width", "i32 -5")), std::vector<std::int64_t>{16});
  EXPECT_TRUE(divides_index(dividing("%width", "%height")));
  EXPECT_FALSE(divides_index(elementwise(4, "%v: i32 = sdiv %width, %x\nstore %to, %v [align 4]")));
}

TEST(SplitRows, KeepsWhatEachIndexDoes) {
  constexpr std::int64_t indices = 480;
  for (const char* a : {"i32 3", "i32 8", "i32 24", "i32 32", "%width"}) {
    for (const char* b : {"i32 4", "i32 12", "i32 48", "i32 160"}) {
      const Module plain = dividing(a, b);
      for (const std::int64_t length : row_lengths(plain)) {
        Module split = plain;
        split_rows(split, length);
        validate(split);
        ASSERT_TRUE(run_over_extent(split, {7, 0, 0, 0}, over(length, indices / length)) ==
                    run_over_extent(plain, {7, 0, 0, 0}, over(indices, 1)))
            << print(split);
      }
    }
  }
}

TEST(SplitRows, LeavesNoDivisionByTheLength) {
  Module module = dividing("i32 48", "i32 48");
  split_rows(module, 48);
  run_passes(clean_up, module);
  EXPECT_FALSE(module.functions[module.entry].contains([](const Instruction& each) {
    return is_integer_division(each.op);
  })) << print(module);
}

}  // namespace
}  // namespace kiln::passes
