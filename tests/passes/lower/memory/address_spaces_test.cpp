#include "passes/lower/memory/address_spaces.hpp"

#include "passes/optimize/remove_dead_code.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

void lower(ir::Module& module) {
  assign_address_spaces(module);
  remove_dead_code(module);
}

TEST(AssignAddressSpaces, FollowsChainsAndMarksUnwrittenBuffers) {
  expect_rewrite(lower, R"(
    variable @arguments arguments size 16 align 8
    variable @in buffer size 0 align 4
    variable @out buffer size 0 align 4
    entry function @k() {
      %arguments: ptr = address @arguments
      %a: ptr, %b: ptr = load %arguments [align 8]
      %in: ptr = within @in %a [align 4]
      %element: ptr = offset %in, i64 4
      %x: i32 = load %element [align 4]
      %out: ptr = within @out %b [align 4]
      %y: i32 = load %out [align 4]
      store %out, %x, %y [align 4]
      ret
    }
  )",
                 R"(
    variable @arguments arguments size 16 align 8
    variable @in buffer size 0 align 4
    variable @out buffer size 0 align 4
    entry function @k() {
      %arguments: ptr = address @arguments [arguments]
      %a: ptr, %b: ptr = load %arguments [align 8, arguments]
      %in: ptr = within @in %a [align 4]
      %0: ptr = to_space %in [buffer]
      %element: ptr = offset %0, i64 4
      %x: i32 = load %element [align 4, buffer, read_only]
      %out: ptr = within @out %b [align 4]
      %1: ptr = to_space %out [buffer]
      %y: i32 = load %1 [align 4, buffer]
      %2: ptr = to_space %out [buffer]
      store %2, %x, %y [align 4, buffer]
      ret
    }
  )");
}

TEST(AssignAddressSpaces, LeavesMixedPointersAndArgumentsInCallees) {
  expect_unchanged(lower, R"(
    variable @arguments arguments size 4 align 4
    variable @own local size 4 align 4
    variable @common shared size 4 align 4
    function @is_set(%p: ptr) -> (bool) {
      %x: i32 = load %p [align 4]
      %set: bool = ne %x, i32 0
      ret %set
    }
    entry function @k() {
      %arguments: ptr = address @arguments
      %set: bool = call @is_set %arguments
      %own: ptr = address @own
      %common: ptr = address @common
      %either: ptr = select %set, %own, %common
      store %either, i32 1 [align 4, volatile]
      ret
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
