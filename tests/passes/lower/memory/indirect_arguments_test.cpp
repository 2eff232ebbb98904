#include "passes/lower/memory/indirect_arguments.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

TEST(PassArgumentsInBuffer, LeavesAKernelWithoutArguments) {
  expect_unchanged(pass_arguments_in_buffer, R"(
    entry function @k() { ret }
  )");
}

TEST(PassArgumentsInBuffer, ReachesThemThroughAPointer) {
  expect_rewrite(pass_arguments_in_buffer, R"(
    variable @arguments arguments size 5000 align 16
    entry function @k() -> (i32, ptr) {
      %p: ptr = address @arguments [arguments]
      %x: i32 = load %p [align 4, arguments]
      %generic: ptr = address @arguments
      ret %x, %generic
    }
  )",
                 R"(
    variable @arguments buffer size 0 align 16
    variable @pointer arguments size 8 align 8
    entry function @k() -> (i32, ptr) {
      %0: ptr = address @pointer [arguments]
      %1: i64 = load %0 [align 8, arguments]
      %2: ptr = bitcast %1
      %generic: ptr = within @arguments %2 [align 16]
      %p: ptr = to_space %generic [buffer]
      %x: i32 = load %p [align 4, buffer, read_only]
      ret %x, %generic
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
