// The passes that vectorising consists of, one at a time.
#include "passes/vectorize/lane_locals.hpp"
#include "passes/vectorize/lockstep.hpp"
#include "passes/vectorize/vectorize.hpp"
#include "passes/vectorize/widen.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::in_groups_of;
using testing::with_arguments;

TEST(GiveLanesTheirLocals, InterleavesItemsOfOneSize) {
  expect_rewrite(with_arguments(give_lanes_their_locals, 4U), R"(
    variable @array local size 8 align 4
    entry function @k(%bytes: i64) {
      %array: ptr = address @array
      %item: ptr = offset %array, %bytes
      store %item, i32 7 [align 4]
      ret
    })",
                 R"(
    variable @array shared size 32 align 4
    entry function @k(%bytes: i64) {
      %array: ptr = address @array
      %item: ptr = offset %array, %bytes
      %0: ptr = address @array
      %start: i64 = bitcast %0
      %bits: i64 = bitcast %item
      %in_one_copy: i64 = sub %bits, %start
      %lane: i32 = lane
      %wide: i64 = zext %lane
      %of_lane: i64 = mul %wide, i64 4
      %1: ptr = address @array
      %first: ptr = offset %1, %of_lane
      %spread: i64 = mul %in_one_copy, i64 4
      %own: ptr = offset %first, %spread
      store %own, i32 7 [align 4]
      ret
    })");
}

TEST(GiveLanesTheirLocals, PutsOtherCopiesOneAfterAnother) {
  expect_rewrite(with_arguments(give_lanes_their_locals, 4U), R"(
    variable @record local size 6 align 4
    entry function @k() {
      %record: ptr = address @record
      store %record, i32 7 [align 4]
      store %record, i32 7 [align 1, width 1]
      ret
    })",
                 R"(
    variable @record shared size 32 align 4
    entry function @k() {
      %lane: i32 = lane
      %wide: i64 = zext %lane
      %bytes: i64 = mul %wide, i64 8
      %copies: ptr = address @record
      %record: ptr = offset %copies, %bytes
      store %record, i32 7 [align 4]
      store %record, i32 7 [align 1, width 1]
      ret
    })");
}

TEST(RemoveWarpBarriersInStep, KeepsOneThatOnlySomeThreadsReach) {
  expect_rewrite(in_groups_of({8, 1, 1}, remove_warp_barriers_in_step), R"(
    entry function @k() {
      warp_barrier
      %x: i32 = thread_index x
      %is_first: bool = ult %x, i32 4
      if_else ^if %is_first { warp_barrier  exit ^if } { exit ^if }
      ret
    })",
                 R"(
    entry function @k() {
      %x: i32 = thread_index x
      %is_first: bool = ult %x, i32 4
      if_else ^if %is_first { warp_barrier  exit ^if } { exit ^if }
      ret
    })");
}

void widen(ir::Module& module) { widen_to_lanes(module, LaneDivergence(module, 4), 4); }

TEST(WidenToLanes, OnlyWhatDependsOnTheLaneBecomesAVector) {
  expect_rewrite(cleaned_after(widen), R"(
    entry function @k(%p: ptr, %n: i32) {
      %lane: i32 = lane
      %square: i32 = mul %n, %n
      %mixed: i32 = bit_xor %lane, %square
      %of_lane_2: i32 = read_lane %mixed, i32 2
      store %p, %of_lane_2 [align 4]
      ret
    })",
                 R"(
    entry function @k(%p: ptr, %n: i32) {
      %square: i32 = mul %n, %n
      %lanes: i32x4 = lane_numbers
      %squares: i32x4 = broadcast %square
      %mixed: i32x4 = bit_xor %lanes, %squares
      %of_lane_2: i32 = extract %mixed, i32 2
      store %p, %of_lane_2 [align 4]
      ret
    })");
}

TEST(MakeSharedLocal, AlignsWhatCouldHoldAVector) {
  expect_rewrite(with_arguments(make_shared_local, 4U), R"(
    variable @tile shared size 16 align 4
    variable @count shared size 4 align 4
    variable @out buffer size 0 align 4)",
                 R"(
    variable @tile local size 16 align 16
    variable @count local size 4 align 4
    variable @out buffer size 0 align 4)");
}

}  // namespace
}  // namespace kiln::passes
