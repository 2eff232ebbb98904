#include "passes/lower/memory/thread_memory.hpp"

#include "passes/optimize/simplify.hpp"
#include "passes/optimize/specialize.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;

TEST(SizeThreadMemory, SetsTheVariablesAndTheirFunctions) {
  expect_rewrite([](ir::Module& module) { size_thread_memory(module, {128, 256}); }, R"ir(
    variable @"(stack)" local size 0 align 64
    variable @"(heap)" local size 0 align 64
    variable @other local size 4 align 4
    function @kiln_stack_bytes() -> (i32)
    function @kiln_heap_bytes() -> (i32)
  )ir",
                 R"ir(
    variable @"(stack)" local size 128 align 64
    variable @"(heap)" local size 256 align 64
    variable @other local size 4 align 4
    function @kiln_stack_bytes() -> (i32) { ret i32 128 }
    function @kiln_heap_bytes() -> (i32) { ret i32 256 }
  )ir");
}

TEST(MoveThreadMemoryToBuffer, GivesEachThreadOfTheGridASlice) {
  const auto move = [](ir::Module& module) {
    move_thread_memory_to_buffer(module, 0, {32, 1, 1});
    simplify(module);
  };
  expect_rewrite(move, R"ir(
    variable @arguments arguments size 8 align 8 view 0 @scratch align 64
    variable @scratch buffer size 0 align 1
    variable @"(stack)" local size 128 align 64
    variable @"(heap)" local size 256 align 64
    function @use(%stack: ptr, %heap: ptr)
    entry function @k() {
      %stack: ptr = address @"(stack)"
      %heap: ptr = address @"(heap)"
      call @use %stack, %heap
      ret
    }
  )ir",
                 R"ir(
    variable @arguments arguments size 8 align 8 view 0 @scratch align 64
    variable @scratch buffer size 0 align 1
    variable @"(stack)" local size 128 align 64
    variable @"(heap)" local size 256 align 64
    function @use(%stack: ptr, %heap: ptr)
    entry function @k() {
      %group_z: i32 = group_index z
      %groups_y: i32 = group_count y
      %0: i32 = mul %group_z, %groups_y
      %group_y: i32 = group_index y
      %1: i32 = add %0, %group_y
      %groups_x: i32 = group_count x
      %2: i32 = mul %1, %groups_x
      %group_x: i32 = group_index x
      %group: i32 = add %2, %group_x
      %first: i32 = shl %group, i32 5
      %z: i32 = thread_index z
      %y: i32 = thread_index y
      %3: i32 = add %z, %y
      %4: i32 = shl %3, i32 5
      %x: i32 = thread_index x
      %in_group: i32 = add %4, %x
      %thread: i32 = add %first, %in_group
      %5: i64 = zext %thread
      %distance: i64 = mul %5, i64 384
      %view: ptr = address @arguments
      %bits: i64 = load %view [align 8]
      %6: ptr = bitcast %bits
      %start: ptr = within @scratch %6 [align 64]
      %stack: ptr = offset %start, %distance
      %heap: ptr = offset %stack, i64 128
      call @use %stack, %heap
      ret
    }
  )ir");
}

}  // namespace
}  // namespace kiln::passes
