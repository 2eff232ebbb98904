#include "passes/lower/grid/launch_index.hpp"

#include "passes/optimize/simplify.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;

auto to_grid(std::uint32_t x, std::uint32_t y) {
  return [=](ir::Module& module) {
    lower_launch_index_to_grid(module, {x, y, 1}, 0);
    simplify(module);  // Shares the positions.
  };
}

TEST(LowerLaunchIndex, ANarrowXHasNoOrigin) {
  expect_rewrite(to_grid(96, 1), R"(
    function @use(%i: i32)
    entry function @k() {
      %i: i32 = launch_index x
      call @use %i
      ret
    }
  )",
                 R"(
    variable @arguments arguments size 64 align 8
    function @use(%i: i32)
    entry function @k() {
      %header: ptr = address @arguments
      %extent: i32 = load %header [align 4]
      %group: i32 = group_index x
      %first: i32 = mul %group, i32 96
      %thread: i32 = thread_index x
      %i: i32 = add %first, %thread
      %outside: bool = ule %extent, %i
      if_else ^guard %outside { ret } { exit ^guard }
      %inside: i32 = add %first, %thread [no_signed_wrap]
      call @use %inside
      ret
    }
  )");
}

TEST(LowerLaunchIndex, ALongXIsGuardedIn32Bits) {
  expect_rewrite(to_grid(96, 1), R"(
    function @use(%i: i64)
    entry function @k() {
      %i: i64 = launch_index x
      call @use %i
      ret
    }
  )",
                 R"(
    variable @arguments arguments size 64 align 8
    function @use(%i: i64)
    entry function @k() {
      %header: ptr = address @arguments
      %extent: i32 = load %header [align 4]
      %field: ptr = offset %header, i64 24
      %low_origin: i32 = load %field [align 4]
      %count: i32 = sub %extent, %low_origin
      %group: i32 = group_index x
      %first: i32 = mul %group, i32 96
      %thread: i32 = thread_index x
      %position: i32 = add %first, %thread
      %outside: bool = ule %count, %position
      if_else ^guard %outside { ret } { exit ^guard }
      %inside: i32 = add %first, %thread [no_signed_wrap]
      %wide: i64 = sext %inside
      %origin: i64 = load %field [align 8]
      %i: i64 = add %wide, %origin
      call @use %i
      ret
    }
  )");
}

TEST(LowerLaunchIndex, AnAxisOfSingleThreadsHasNoGuard) {
  expect_rewrite(to_grid(1, 1), R"(
    function @use(%i: i32)
    entry function @k() {
      %i: i32 = launch_index y
      call @use %i
      ret
    }
  )",
                 R"(
    variable @arguments arguments size 64 align 8
    function @use(%i: i32)
    entry function @k() {
      %group: i32 = group_index y
      %header: ptr = address @arguments
      %field: ptr = offset %header, i64 32
      %origin: i32 = load %field [align 4]
      %i: i32 = add %group, %origin
      call @use %i
      ret
    }
  )");
}

TEST(LowerLaunchIndex, AReturnEndsOneIterationOfTheLoop) {
  expect_rewrite(lower_launch_index_to_loop, R"(
    function @use(%x: i32, %y: i32)
    entry function @k() {
      %x: i32 = launch_index x
      %y: i32 = launch_index y
      call @use %x, %y
      ret
    }
  )",
                 R"(
    function @use(%x: i32, %y: i32)
    entry function @k(%begin: i64, %end: i64, %y: i64, %z: i64) {
      %first: i32 = low_word %begin
      %limit: i32 = low_word %end
      loop ^row %first (%x: i32) {
        block ^index {
          %row: i32 = low_word %y
          call @use %x, %row
          exit ^index
        }
        %next: i32 = add %x, i32 1 [no_signed_wrap]
        %more: bool = slt %next, %limit
        if_else ^more %more { repeat ^row %next } { exit ^more }
        exit ^row
      }
      ret
    }
  )");
}

TEST(LowerLaunchIndex, WholeWarpsComeFirstAndThenTheRest) {
  expect_rewrite([](ir::Module& module) { lower_launch_index_to_vector_loop(module, 4); }, R"(
    function @use(%i: i64)
    entry function @k() {
      %i: i64 = launch_index x
      call @use %i
      ret
    })",
                 R"(
    function @use(%i: i64)
    entry function @k(%begin: i64, %end: i64, %y: i64, %z: i64) {
      %lane: i32 = lane
      %last: i64 = sub %end, i64 4
      %rest: i64 = loop ^warps %begin (%first: i64) {
        %is_short: bool = slt %last, %first
        if_else ^short %is_short { exit ^warps %first } { exit ^short }
        %0: i64 = sext %lane
        %i: i64 = add %first, %0 [no_signed_wrap]
        block ^whole {
          call @use %i
          exit ^whole
        }
        %next: i64 = add %first, i64 4 [no_signed_wrap]
        repeat ^warps %next
      }
      %left: i64 = sub %end, %rest
      %count: i64 = smin %left, i64 4
      %lanes: i32 = low_word %count
      %has_index: bool = slt %lane, %lanes
      if_else ^if %has_index {
        %1: i64 = sext %lane
        %j: i64 = add %rest, %1 [no_signed_wrap]
        block ^part {
          call @use %j
          exit ^part
        }
        exit ^if
      } { exit ^if }
      ret
    })");
}

}  // namespace
}  // namespace kiln::passes
