#include "passes/analysis/wished_integers.hpp"

#include <gtest/gtest.h>

#include <cstring>

#include "ir/text.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/specialize.hpp"
#include "support/format.hpp"
#include "support/image_kernels.hpp"
#include "support/run_passes.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;

using Wished = std::vector<WishedInteger>;

constexpr WishedInteger small_width{16, 4, 64};
constexpr WishedInteger any_height{20, 4, UINT64_MAX};
constexpr WishedInteger any_pitch{24, 4, UINT64_MAX};

/// Sums a column from `first` on, while the row is below `%width`.
Module column_sum(std::string_view first) {
  return elementwise(4, format(R"(
      %total: i32 = loop ^l {}, i32 0 (%k: i32, %sum: i32) {{
        %row: i32 = mul %k, %pitch
        %moved: i32 = add %row, %shift
        %far: i64 = sext %moved
        %item: ptr = offset %from, %far
        %v: i32 = load %item [align 4]
        %more: i32 = add %sum, %v
        %next: i32 = add %k, i32 1
        %goes_on: bool = slt %next, %width
        if_else ^g %goes_on {{ repeat ^l %next, %more }} {{ exit ^g }}
        exit ^l %more
      }}
      store %to, %total [align 4])",
                               first));
}

Wished wished_by(const Module& module) { return find_wished_integers(module, divisor_room); }

TEST(WishedIntegers, AreBoundsStridesAndDivisors) {
  EXPECT_EQ(wished_by(column_sum("i32 0")), (Wished{small_width, any_pitch}));
  EXPECT_EQ(wished_by(elementwise(4, "%v: i32 = srem %x, %height\nstore %to, %v [align 4]")),
            Wished{any_height});
}

TEST(WishedIntegers, AreNotThoseThatWouldFoldNothing) {
  EXPECT_EQ(wished_by(column_sum("%x")), Wished{any_pitch});
  EXPECT_EQ(wished_by(elementwise(4, R"(
      %product: i32 = mul %x, %width
      %divisor: i32 = add %x, %height
      %v: i32 = sdiv %product, %divisor
      store %to, %v [align 4])")),
            Wished{});
}

TEST(WishedIntegers, UnrollTheirLoopOnceRecorded) {
  Module module = column_sum("i32 0");
  run_passes(optimize, module);
  EXPECT_TRUE(module.functions[module.entry].contains(Op::loop));
  record_known_bytes(module, {{small_width.offset, std::string("\3\0\0\0", 4)}});
  run_passes(optimize, module);
  EXPECT_FALSE(module.functions[module.entry].contains(Op::loop)) << print(module);
}

}  // namespace
}  // namespace kiln::passes
