#include "passes/lower/memory/mixed_locals.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

auto join(std::uint64_t most_bytes) {
  return [=](ir::Module& module) { join_mixed_locals(module, most_bytes); };
}

constexpr const char* two_of_three_are_mixed = R"(
  variable @a local size 4 align 4
  variable @b local size 16 align 8
  variable @apart local size 4 align 4
  entry function @k() {
    %i: i32 = launch_index x
    %is_first: bool = eq %i, i32 0
    %a: ptr = address @a
    %b: ptr = address @b
    %apart: ptr = address @apart
    %either: ptr = select %is_first, %a, %b
    store %either, %i [align 4]
    store %apart, %i [align 4]
    ret
  }
)";

TEST(JoinMixedLocals, JoinsThoseThatOneAccessMayReach) {
  expect_rewrite(join(24), two_of_three_are_mixed, R"(
    variable @apart local size 4 align 4
    variable @joined local size 24 align 8
    entry function @k() {
      %i: i32 = launch_index x
      %is_first: bool = eq %i, i32 0
      %a: ptr = address @joined
      %whole: ptr = address @joined
      %b: ptr = offset %whole, i64 8
      %apart: ptr = address @apart
      %either: ptr = select %is_first, %a, %b
      store %either, %i [align 4]
      store %apart, %i [align 4]
      ret
    }
  )");
}

TEST(JoinMixedLocals, LeavesWhatWouldBeTooLarge) {
  expect_unchanged(join(23), two_of_three_are_mixed);
}

}  // namespace
}  // namespace kiln::passes
