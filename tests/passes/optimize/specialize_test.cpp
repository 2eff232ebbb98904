// The passes that specialising consists of, one at a time.
#include "passes/optimize/specialize.hpp"
#include "passes/optimize/decide_whole_groups.hpp"
#include "passes/optimize/fold_arguments.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;
using testing::in_groups_of;
using testing::with_arguments;

TEST(RecordArguments, AddsAVariableForEachDistinctBuffer) {
  const Specialization facts{
      .arguments_size = 96, .known = {{24, "\x2a"}}, .views = {{0, 0, 16}, {8, 1, 4}, {16, 0, 4}}};
  expect_rewrite(with_arguments(record_arguments, facts),
                 "variable @arguments arguments size 28 align 4",
                 R"(
    variable @arguments arguments size 96 align 8 known 24 "2a")"
                 R"( view 0 @buffer0 align 16 view 8 @buffer1 align 4 view 16 @buffer0 align 4
    variable @buffer0 buffer size 0 align 1
    variable @buffer1 buffer size 0 align 1)");
}

constexpr std::string_view known_arguments = R"(
    variable @arguments arguments size 16 align 8 known 8 "2a000000" view 0 @in align 16
    variable @in buffer size 0 align 1)";

TEST(FoldArguments, GivesConstantsAndViews) {
  expect_rewrite(fold_arguments, std::string(known_arguments) + R"(
    entry function @k() -> (ptr, i32, i32) {
      %arguments: ptr = address @arguments
      %view: ptr = load %arguments [align 8]
      %rest: ptr = offset %arguments, i64 8
      %known: i32, %unknown: i32 = load %rest [align 8]
      ret %view, %known, %unknown
    })",
                 std::string(known_arguments) + R"(
    entry function @k() -> (ptr, i32, i32) {
      %arguments: ptr = address @arguments
      %pointer: ptr = load %arguments [align 8]
      %view: ptr = within @in %pointer [align 16]
      %rest: ptr = offset %arguments, i64 8
      %known: i32, %unknown: i32 = load %rest [align 8]
      ret %view, i32 42, %unknown
    })");
}

TEST(FoldArguments, LeavesALoadFromAVaryingPlace) {
  expect_unchanged(fold_arguments, std::string(known_arguments) + R"(
    entry function @k(%bytes: i64) -> (i32) {
      %arguments: ptr = address @arguments
      %place: ptr = offset %arguments, %bytes
      %word: i32 = load %place [align 4]
      ret %word
    })");
}

TEST(FoldGroupShape, MakesSizesConstant) {
  expect_rewrite(with_arguments(fold_group_shape, GroupFacts{{64, 1, 1}, 32, 400}, 64U), R"(
    variable @dynamic shared size 0 align 4
    entry function @k() -> (i32, i32, i32, i32, i32) {
      %x: i32 = thread_index x
      %y: i32 = thread_index y
      %width: i32 = group_size x
      %lanes: i32 = warp_size
      %bytes: i32 = dynamic_shared_size
      ret %x, %y, %width, %lanes, %bytes
    })",
                 R"(
    variable @dynamic shared size 400 align 4
    entry function @k() -> (i32, i32, i32, i32, i32) {
      %x: i32 = thread_index x
      ret %x, i32 0, i32 64, i32 32, i32 400
    })");
}

TEST(DecideWholeGroups, AGroupIsWholeUntilAThreadMayReturn) {
  expect_rewrite(in_groups_of({8, 1, 1}, decide_whole_groups), R"(
    function @use(%before: i32, %after: i32)
    entry function @k() {
      %before: i32 = group_is_whole
      %x: i32 = thread_index x
      %leaves: bool = eq %x, i32 3
      if_else ^if %leaves { ret } { exit ^if }
      %after: i32 = group_is_whole
      call @use %before, %after
      ret
    })",
                 R"(
    function @use(%before: i32, %after: i32)
    entry function @k() {
      %x: i32 = thread_index x
      %leaves: bool = eq %x, i32 3
      if_else ^if %leaves { ret } { exit ^if }
      call @use i32 1, i32 0
      ret
    })");
}

}  // namespace
}  // namespace kiln::passes
