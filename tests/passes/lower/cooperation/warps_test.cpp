// Cooperation on a device that has warps of its own.
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/thread_loops.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::in_groups_of;
using testing::with_arguments;

TEST(NativeExchanges, ShuffleFromALaneThatExists) {
  expect_rewrite(
      cleaned_after(in_groups_of({8, 1, 1}, with_arguments(lower_to_native_exchanges, 4U))), R"(
    function @use(%x: i32)
    entry function @k() {
      %x: i32 = thread_index x
      %got: i32 = shuffle_down %x, i32 1
      call @use %got
      ret
    })",
      R"(
    function @use(%x: i32)
    entry function @k() {
      %x: i32 = thread_index x
      %lane: i32 = lane
      %next: i32 = add %lane, i32 1
      %exists: bool = ult %next, i32 4
      %source: i32 = select %exists, %next, %lane
      %got: i32 = shuffle %x, %source
      call @use %got
      ret
    })");
}

TEST(SplitBallots, TakesAWordForEach32Lanes) {
  expect_rewrite(with_arguments(split_ballots, 64U), R"(
    entry function @k(%vote: bool) -> (i64) {
      %votes: i64 = ballot %vote
      ret %votes
    })",
                 R"(
    entry function @k(%vote: bool) -> (i64) {
      %first: i32 = ballot_word %vote, i32 0
      %0: i64 = zext %first
      %1: i64 = shl %0, i32 0
      %low: i64 = bit_or i64 0, %1
      %second: i32 = ballot_word %vote, i32 1
      %2: i64 = zext %second
      %high: i64 = shl %2, i32 32
      %votes: i64 = bit_or %low, %high
      ret %votes
    })");
}

TEST(LowerGroupsToWarpLoops, RunsOneWarpInEachIteration) {
  expect_rewrite(in_groups_of({8, 1, 1}, with_arguments(lower_groups_to_warp_loops, 4U, 0U)), R"(
    function @use(%x: i32, %group: i32)
    entry function @k() {
      %x: i32 = thread_index x
      %group: i32 = group_index x
      call @use %x, %group
      ret
    })",
                 R"(
    variable @arguments arguments size 64 align 8
    function @use(%x: i32, %group: i32)
    entry function @k() {
      %last_state: i32 = loop ^warps i32 0, i32 0 (%warp: i32, %earlier: i32) {
        %first: i32 = mul %warp, i32 4
        %lane: i32 = lane
        %x: i32 = add %first, %lane
        %state: i32 = block ^thread {
          %group: i32 = launch_index x
          call @use %x, %group
          exit ^thread i32 0
        }
        %next: i32 = add %warp, i32 1 [no_signed_wrap]
        %more: bool = ult %next, i32 2
        if_else ^if %more { repeat ^warps %next, %state } { exit ^if }
        exit ^warps %state
      }
      %of_lane_0: i32 = shuffle %last_state, i32 0
      ret
    })");
}

}  // namespace
}  // namespace kiln::passes
