#include "passes/lower/reports/traps.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

void lower(ir::Module& module) { lower_traps(module, 0); }

TEST(LowerTraps, LeavesAKernelWithoutTraps) {
  expect_unchanged(lower, R"(
    entry function @k() {
      %i: i32 = launch_index x
      ret
    }
  )");
}

TEST(LowerTraps, ReturnsFaultsToOnePlaceInTheEntry) {
  expect_rewrite(lower, R"(
    site #0 "a" "f.cpp" 1
    site #1 "b {0}" "f.cpp" 2
    function @safe() { ret }
    function @risky(%bad: bool) -> (f32) {
      if_else ^if %bad { trap #1 i64 7 } { exit ^if }
      ret f32 1
    }
    entry function @k() {
      call @safe
      %x: f32 = call @risky true
      trap #0
    }
  )",
                 R"(
    variable @fault_record buffer size 0 align 8
    variable @arguments arguments size 64 align 8
    site #0 "a" "f.cpp" 1
    site #1 "b {0}" "f.cpp" 2
    function @safe() { ret }
    function @risky(%bad: bool) -> (f32, i32, i64, i64) {
      if_else ^if %bad { ret f32 0, i32 2, i64 7, i64 0 } { exit ^if }
      ret f32 1, i32 0, i64 0, i64 0
    }
    entry function @k() {
      %site: i32, %first: i64, %second: i64 = block ^fault {
        call @safe
        %x: f32, %s: i32, %a: i64, %b: i64 = call @risky true
        %failed: bool = ne %s, i32 0
        if_else ^failed %failed { exit ^fault %s, %a, %b } { exit ^failed }
        exit ^fault i32 1, i64 0, i64 0
      }
      %0: ptr = address @arguments
      %1: ptr = offset %0, i64 48
      %2: i64 = load %1 [align 8]
      %3: ptr = bitcast %2
      %record: ptr = within @fault_record %3 [align 8]
      %earlier: i32 = compare_exchange %record, i32 0, %site [align 4]
      %won: bool = eq %earlier, i32 0
      if_else ^won %won {
        %4: ptr = address @arguments
        %5: ptr = offset %4, i64 56
        %kernel: i32 = load %5 [align 4]
        %6: ptr = offset %record, i64 4
        store %6, %kernel [align 4]
        %ix: i64 = launch_index x
        %7: ptr = offset %record, i64 8
        store %7, %ix [align 8]
        %iy: i64 = launch_index y
        %8: ptr = offset %record, i64 16
        store %8, %iy [align 8]
        %iz: i64 = launch_index z
        %9: ptr = offset %record, i64 24
        store %9, %iz [align 8]
        %10: ptr = offset %record, i64 32
        store %10, %first [align 8]
        %11: ptr = offset %record, i64 40
        store %11, %second [align 8]
        exit ^won
      } { exit ^won }
      ret
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
