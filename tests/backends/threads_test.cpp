#include "targets/common/threads.hpp"

#include "backends/engine_test.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"

namespace kiln::targets {
namespace {

/// How a large 2D launch is cut, for a kernel that stores `%value` at `%index`.
Tiling tiling_of(std::string_view body) {
  testing::TestKernel code(testing::kernel_module(format(R"(
    %x: i32 = launch_index x
    %y: i32 = launch_index y
    %field: ptr = offset %arguments, i64 8
    %pitch: i32 = load %field [align 4]
    %row: i32 = mul %y, %pitch [no_signed_wrap]
    {}
    %wide: i64 = sext %index
    %bytes: i64 = mul %wide, i64 4
    %element: ptr = offset %data, %bytes
    store %element, %value [align 4]
    ret)",
                                                         body)),
                           {32, 8, 1});
  code.coarsening = Coarsening::where_it_pays;
  passes::Runner runner(code.module);
  passes::optimize(runner);
  Code result;
  lower_to_threads(runner, code, {}, result);
  return result.tiling;
}

void expect_tiling(const std::string& body, GroupShape group, GroupShape step) {
  const Tiling tiling = tiling_of(body);
  EXPECT_EQ(tiling.group, group);
  EXPECT_EQ(tiling.step, step);
}

constexpr const char* own_cell = "%index: i32 = add %row, %x [no_signed_wrap]\n";

TEST(LowerToThreads, CoarsensAlongRows) {
  expect_tiling(format("{}%value: i32 = add %x, %y", own_cell), {32, 8, 1}, {128, 8, 1});
}

TEST(LowerToThreads, ShortensRowsThatHaveSides) {
  expect_tiling(format("{}%value: i32 = smin %x, %pitch", own_cell), {16, 16, 1}, {64, 16, 1});
}

TEST(LowerToThreads, GivesATransposePatches) {
  expect_tiling(R"(%column: i32 = mul %x, %pitch [no_signed_wrap]
                   %index: i32 = add %column, %y [no_signed_wrap]
                   %value: i32 = add %x, %y)",
                {8, 32, 1}, {8, 32, 1});
}

TEST(LowerToThreads, HalvesTheGroupOfAKernelWithManyLiveValues) {
  const auto with_live_values = [](int count) {
    std::string body = format("{}%s0: i32 = add %x, %y\n%v0: i32 = add %x, %y\n", own_cell);
    for (int n = 1; n <= count; ++n) body += format("%v{}: i32 = umul_high %v{}, %x\n", n, n - 1);
    for (int n = 1; n <= count; ++n) body += format("%s{}: i32 = sub %v{}, %s{}\n", n, n, n - 1);
    for (int n = count + 1; n <= 100; ++n) body += format("%s{}: i32 = mul %s{}, %x\n", n, n - 1);
    return body + "%value: i32 = add %s100, %x";
  };
  expect_tiling(with_live_values(10), {32, 8, 1}, {32, 8, 1});
  expect_tiling(with_live_values(50), {16, 8, 1}, {16, 8, 1});
}

}  // namespace
}  // namespace kiln::targets
