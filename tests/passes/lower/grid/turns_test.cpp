#include "passes/lower/grid/turns.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;

TEST(TakeIndicesInTurns, AReturnEndsOnlyItsTurn) {
  expect_rewrite([](ir::Module& module) { take_indices_in_turns(module, 2, 64, 0); }, R"(
    function @use(%x: i64, %y: i64)
    entry function @k() {
      %x: i64 = launch_index x
      %y: i64 = launch_index y
      call @use %x, %y
      ret
    }
  )",
                 R"(
    variable @arguments arguments size 64 align 8
    function @use(%x: i64, %y: i64)
    entry function @k() {
      %group: i32 = group_index x
      %before: i32 = mul %group, i32 64
      %in_group: i32 = thread_index x
      %thread: i32 = add %before, %in_group
      %groups: i32 = group_count x
      %threads: i32 = mul %groups, i32 64
      %step: i64 = zext %threads
      %first: i64 = zext %thread
      loop ^turns %first (%linear: i64) {
        %0: ptr = address @arguments
        %width: i64 = load %0 [align 8]
        %y: i64 = udiv %linear, %width
        %x: i64 = urem %linear, %width
        %1: ptr = address @arguments
        %2: ptr = offset %1, i64 8
        %height: i64 = load %2 [align 8]
        %is_done: bool = ule %height, %y
        if_else ^if %is_done { exit ^turns } { exit ^if }
        block ^turn {
          call @use %x, %y
          exit ^turn
        }
        %next: i64 = add %linear, %step
        repeat ^turns %next
      }
      ret
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
