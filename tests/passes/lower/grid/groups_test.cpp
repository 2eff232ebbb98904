// The passes that find a thread's place where the device's groups are not the launch's.
#include "passes/lower/grid/folded_grid.hpp"
#include "passes/lower/grid/group_origin.hpp"
#include "passes/lower/grid/lone_threads.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::in_groups_of;
using testing::with_arguments;

TEST(CountGroupsFromOrigin, ReadsTheHeaderOnAllAxesButX) {
  expect_rewrite(with_arguments(count_groups_from_origin, 8U), R"(
    function @use(%a: i32, %b: i32, %c: i32)
    entry function @k() {
      %x: i32 = group_index x
      %y: i32 = group_index y
      %layers: i32 = group_count z
      call @use %x, %y, %layers
      ret
    })",
                 R"(
    variable @arguments arguments size 72 align 8
    function @use(%a: i32, %b: i32, %c: i32)
    entry function @k() {
      %x: i32 = group_index x
      %0: ptr = address @arguments
      %1: ptr = offset %0, i64 40
      %origin: i32 = load %1 [align 4]
      %in_part: i32 = group_index y
      %y: i32 = add %in_part, %origin
      %2: ptr = address @arguments
      %3: ptr = offset %2, i64 24
      %layers: i32 = load %3 [align 4]
      call @use %x, %y, %layers
      ret
    })");
}

TEST(FoldedGrid, HasAllTheGroupsAndFewMore) {
  using Groups = std::array<std::uint32_t, 3>;
  EXPECT_EQ(folded({65'535, 7, 3}), (Groups{65'535, 7, 3}));
  EXPECT_EQ(folded({65'537, 7, 3}), (Groups{32'769, 7, 6}));
  EXPECT_EQ(folded({INT32_MAX, 1, 1}), (Groups{65'535, 1, 32'769}));
}

TEST(FoldedGrid, FindsThePlaceInTheTrueGridAndEndsSpareGroups) {
  expect_rewrite(
      cleaned_after(in_groups_of(
          {8, 4, 1}, with_arguments(lower_to_folded_grid, GroupShape{8, 4, 1}, 1, 0U, false))),
      R"(
    variable @arguments arguments size 0 align 4
    function @use(%a: i32, %b: i32, %c: i32)
    entry function @k() {
      %x: i32 = thread_index x
      %group: i32 = group_index x
      %count: i32 = group_count x
      call @use %x, %group, %count
      ret
    })",
      R"(
    variable @arguments arguments size 16 align 4
    function @use(%a: i32, %b: i32, %c: i32)
    entry function @k() {
      %arguments: ptr = address @arguments
      %count: i32 = load %arguments [align 4]
      %thread: i32 = thread_index x
      %x: i32 = bit_and %thread, i32 7
      %part: i32 = group_index z
      %width: i32 = group_count x
      %first: i32 = mul %part, %width
      %in_part: i32 = group_index x
      %group: i32 = add %first, %in_part
      %is_spare: bool = ule %count, %group
      if_else ^if %is_spare { ret } { exit ^if }
      call @use %x, %group, %count
      ret
    })");
}

TEST(LoneThreads, DivideTheirIndexByTheSizeOfAGroup) {
  expect_rewrite(in_groups_of({6, 5, 1}, with_arguments(lower_to_lone_threads, 0U)), R"(
    function @use(%a: i32, %b: i32, %c: i32)
    entry function @k() {
      %thread: i32 = thread_index x
      %group: i32 = group_index y
      %lane: i32 = lane
      call @use %thread, %group, %lane
      ret
    })",
                 R"(
    variable @arguments arguments size 64 align 8
    function @use(%a: i32, %b: i32, %c: i32)
    entry function @k() {
      %x: i32 = launch_index x
      %thread: i32 = urem %x, i32 6
      %y: i32 = launch_index y
      %group: i32 = udiv %y, i32 5
      call @use %thread, %group, i32 0
      ret
    })");
}

TEST(LoneThreads, EachReportsAsIfItWereTheFirst) {
  expect_rewrite(report_without_atomics, R"(
    variable @fault_record buffer size 0 align 8
    variable @out buffer size 0 align 4
    site #0 "failed" "a.cpp" 1
    function @f() -> (i32, i32) {
      %record: ptr = address @fault_record [buffer]
      %out: ptr = address @out [buffer]
      %site: i32 = compare_exchange %record, i32 0, i32 1 [align 4, buffer]
      %start: i32 = atomic add %record, i32 2 [align 4, buffer]
      %own: i32 = atomic add %out, i32 2 [align 4, buffer]
      ret %site, %start
    })",
                 R"(
    variable @fault_record buffer size 0 align 8
    variable @out buffer size 0 align 4
    site #0 "failed" "a.cpp" 1
    function @f() -> (i32, i32) {
      %record: ptr = address @fault_record [buffer]
      %out: ptr = address @out [buffer]
      store %record, i32 1 [align 4, buffer]
      %own: i32 = atomic add %out, i32 2 [align 4, buffer]
      ret i32 0, i32 0
    })");
}

}  // namespace
}  // namespace kiln::passes
