// What a coarsened kernel looks like.
#include "passes/coarsen/coarsen.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::expect_unchanged;

void coarsen_regardless(ir::Module& module) {
  GroupShape group{32, 1, 1};
  coarsen(module, group, {.widest_access = 16, .header_offset = 8, .ignores_cost = true});
}

std::string kernel(std::string_view body) {
  return format(R"(
    variable @arguments arguments size 72 align 8
    variable @out buffer size 0 align 16
    entry function @k() {{
      %arguments: ptr = address @arguments
      %pointer: ptr = load %arguments [align 8]
      %out: ptr = within @out %pointer [align 16]
      %x: i32 = launch_index x
      %wide: i64 = sext %x
      %bytes: i64 = shl %wide, i32 3
      %item: ptr = offset %out, %bytes
      {}
      ret
    }})",
                body);
}

TEST(Coarsen, RunsNeighboursInStepAndTheEdgeInALoop) {
  expect_rewrite(cleaned_after(coarsen_regardless), kernel("store %item, i64 7 [align 8]"), R"(
    variable @arguments arguments size 72 align 8
    variable @out buffer size 0 align 16
    entry function @k() {
      %thread: i32 = thread_index x
      %group: i32 = group_index x
      %of_group: i32 = shl %group, i32 6
      %arguments: ptr = address @arguments
      %header: ptr = offset %arguments, i64 8
      %extent: i32 = load %header [align 4]
      %of_thread: i32 = shl %thread, i32 1
      %first: i32 = add %of_group, %of_thread
      %last: i32 = add %first, i32 1
      %is_inside: bool = ult %last, %extent
      if_else ^inside %is_inside {
        %0: ptr = load %arguments [align 8]
        %1: ptr = within @out %0 [align 16]
        %2: i64 = sext %first
        %3: i64 = shl %2, i32 3
        %item: ptr = offset %1, %3
        store %item, i64 7 [align 8]
        %neighbour: ptr = offset %item, i64 8
        store %neighbour, i64 7 [align 8]
        ret
      } { exit ^inside }
      %past: i32 = add %first, i32 2
      %end: i32 = umin %past, %extent
      loop ^edge %first [keep_rolled] (%x: i32) {
        %is_done: bool = ule %end, %x
        if_else ^done %is_done { exit ^edge } { exit ^done }
        %4: ptr = load %arguments [align 8]
        %5: ptr = within @out %4 [align 16]
        %6: i64 = sext %x
        %7: i64 = shl %6, i32 3
        %lone_item: ptr = offset %5, %7
        store %lone_item, i64 7 [align 8]
        %next: i32 = add %x, i32 1
        repeat ^edge %next
      }
      ret
    })");
}

TEST(Coarsen, ChangesNothingWhereAnIndexCouldWaitForAnother) {
  expect_unchanged(coarsen_regardless, kernel("%seen: i32 = load %item [align 4, volatile]"));
}

}  // namespace
}  // namespace kiln::passes
