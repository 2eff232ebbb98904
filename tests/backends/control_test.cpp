#include <gmock/gmock.h>

#include "backends/engine_test.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

/// `body` turns %x, the thread's word, into %y.
ir::Module map_kernel(std::string_view body, std::string_view declarations = "") {
  return kernel_module(format(R"(
    %i: i32 = launch_index x
    %bytes: i64 = smul_wide %i, i32 8
    %word: ptr = offset %data, %bytes
    %x: i64 = load %word [align 8]
    {}
    store %word, %y [align 8]
    ret)",
                              body),
                       declarations);
}

TEST_P(EngineTest, ARepeatAssignsAllParametersAtOnce) {
  const ir::Module module = map_kernel(R"(
    %y: i64 = loop ^l %x, i64 1, i64 2, i64 3, true, false [keep_rolled] )"
                                       R"((%n: i64, %a: i64, %b: i64, %c: i64, %p: bool, %q: bool) {
      %done: bool = eq %n, i64 0
      if_else ^done %done {
        %tens: i64 = mul %a, i64 10
        %digits: i64 = add %tens, %b
        %chosen: i64 = select %p, %digits, %c
        exit ^l %chosen
      } { exit ^done }
      %less: i64 = sub %n, i64 1
      repeat ^l %less, %b, %c, %a, %q, %p
    })");
  EXPECT_THAT(run(module, {5, 1, 1}, {0, 1, 2, 3, 4}), ElementsAre(12, 1, 31, 3, 23));
}

TEST_P(EngineTest, ASwitchFindsEachCase) {
  const ir::Module module = map_kernel(R"(
    %key: i32 = low_word %x
    %y: i64 = switch_on ^s %key [case 9 0, case 1 1, case 4294967295 2, case 3 0, case 70 1, )"
                                       R"(case 2147483648 2, case 5 3] {
      exit ^s i64 100
    } { exit ^s i64 101 } { exit ^s i64 102 } { ret } { exit ^s i64 104 })");
  EXPECT_THAT(run(module, {9, 1, 1}, {9, 1, 0xFFFF'FFFF, 3, 70, 0x8000'0000, 5, 0, 8}),
              ElementsAre(100, 101, 102, 100, 101, 102, 5, 104, 104));
}

TEST_P(EngineTest, ACallCarriesEveryTypeBothWays) {
  const ir::Module module = map_kernel(R"(
    %odd: bool = ult %x, i64 5
    %p: ptr, %d: f64, %f: f32, %l: i64, %w: i32, %b: bool = )"
                                       R"(call @reverse %odd, %i, %x, f32 2, f64 3, %arguments
    %third: ptr = offset %p, i64 24
    %three: i64 = load %third [align 8]
    %wide: f64 = fconvert %f
    %product: f64 = fmul %d, %wide
    %six: i64 = float_to_signed %product
    %index: i64 = sext %w
    %nine: i64 = add %three, %six
    %sum: i64 = add %l, %index
    %y: i64 = select %b, %nine, %sum)",
                                       R"(
    noinline function @reverse(%b: bool, %w: i32, %l: i64, %f: f32, %d: f64, %p: ptr) )"
                                       R"(-> (ptr, f64, f32, i64, i32, bool) {
      ret %p, %d, %f, %l, %w, %b
    })");
  EXPECT_THAT(run(module, {2, 1, 1}, {1, 40}), ElementsAre(9, 41));
}

TEST_P(EngineTest, ATrapEndsOneIndexAndIsRecorded) {
  const ir::Module module = map_kernel("%y: i64 = call @outer %x", R"(
    site #0 "unused" "a.cpp" 1
    site #1 "{0} is over {1}" "a.cpp" 2
    noinline function @inner(%x: i64) {
      %bad: bool = ult i64 10, %x
      if_else ^bad %bad { trap #1 %x, i64 10 } { ret }
      unreachable
    }
    noinline function @outer(%x: i64) -> (i64) {
      call @inner %x
      %y: i64 = add %x, i64 1
      ret %y
    })");
  EXPECT_THAT(run(module, {2, 1, 1}, {1, 2}), ElementsAre(2, 3));
  EXPECT_EQ(fault.site_plus_one, 0U);

  EXPECT_THAT(run(module, {4, 1, 1}, {1, 2, 99, 4}), ElementsAre(2, 3, 99, 5));
  EXPECT_EQ(fault.site_plus_one, 2U);
  EXPECT_EQ(fault.kernel, kernel_number);
  EXPECT_THAT(fault.thread, ElementsAre(2, 0, 0));
  EXPECT_THAT(fault.operands, ElementsAre(99, 10));
}

TEST_P(EngineTest, EachIndexRunsOnce) {
  KILN_NOT_ON_WEBGL("it has no atomics of 64 bits");
  // The last two are past what one CUDA grid covers.
  for (const runtime::Extent extent : std::vector<runtime::Extent>{{1, 1, 1},
                                                                   {100'003, 1, 1},
                                                                   {33, 9, 5},
                                                                   {2, 1001, 3},
                                                                   {1, 1, 4'200'001},
                                                                   {17, 524'281, 1}}) {
    const ir::Module module = kernel_module(format(R"(
      %x: i32 = launch_index x
      %y: i32 = launch_index y
      %z: i32 = launch_index z
      %rows: i32 = mul %z, i32 {1}
      %row: i32 = add %rows, %y
      %start: i32 = mul %row, i32 {0}
      %i: i32 = add %start, %x
      %bytes: i64 = smul_wide %i, i32 8
      %word: ptr = offset %data, %bytes
      %old: i64 = atomic add %word, i64 1 [align 8]
      ret)",
                                                   extent[0], extent[1]));
    Words expected(extent[0] * extent[1] * extent[2], 1);
    expected.resize(expected.size() + 300);
    EXPECT_TRUE(run(module, extent, Words(expected.size())) == expected)
        << extent[0] << " x " << extent[1] << " x " << extent[2];
  }
}

TEST_P(EngineTest, AnAxisThatTheKernelIgnoresStillCounts) {
  KILN_NOT_ON_WEBGL("it has no atomics of 64 bits");
  const ir::Module module = kernel_module("%old: i64 = atomic add %data, i64 1 [align 8]\nret");
  EXPECT_THAT(run(module, {5, 7, 3}, {0}), ElementsAre(105));
}

TEST_P(EngineTest, IndicesReachTheEndOfTheirType) {
  KILN_NOT_ON_SHADERS("2^31 threads take a software device minutes");
  const auto sum_from = [&](std::string_view type, std::int64_t first, std::int64_t extent) {
    return run(kernel_module(format(R"(
      %i: {0} = launch_index x
      %early: bool = ult %i, {0} {1}
      if_else ^early %early {{ ret }} {{ exit ^early }}
      %past: {0} = sub %i, {0} {1}
      %old: {0} = atomic add %data, %past [align 8]
      ret)",
                                    type, first)),
               {extent, 1, 1}, {0})[0];
  };
  EXPECT_EQ(sum_from("i32", INT32_MAX - 5, INT32_MAX), 10U);
  EXPECT_EQ(sum_from("i64", INT32_MAX - 5, INT32_MAX + 6LL), 55U);
}

}  // namespace
}  // namespace kiln::testing
