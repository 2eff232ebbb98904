// The steps by which barriers are made uniform, one at a time.
#include "passes/lower/cooperation/joins.hpp"
#include "passes/lower/cooperation/uniform_barriers.hpp"
#include "passes/lower/cooperation/uniform_loads.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::expect_unchanged;
using testing::in_groups_of;
using testing::with_arguments;

/// A kernel that may pass by that many barriers, and then does `rest`.
std::string after_optional_barriers(int count, std::string_view rest) {
  std::string text = "entry function @k(%c: bool) {\n";
  for (int index = 0; index < count; ++index) {
    text += format("if_else ^{0} %c {{ barrier\n exit ^{0} }} {{ exit ^{0} }}\n", index);
  }
  return format("{}{}\n ret }}", text, rest);
}

TEST(AddWaitsAtJoins, StopsWhereMoreThanFourContinuationsMeet) {
  const auto add = in_groups_of({8, 1, 1}, add_waits_at_joins);
  expect_unchanged(add, after_optional_barriers(3, "fence"));
  expect_rewrite(add, after_optional_barriers(4, "fence"),
                 after_optional_barriers(4, "warp_barrier\n fence"));
}

TEST(WidenWarpBarriers, MakesThemWaitForTheGroup) {
  expect_rewrite(widen_warp_barriers, "entry function @k() { warp_barrier\n barrier\n ret }",
                 "entry function @k() { barrier\n barrier\n ret }");
}

TEST(LoopAroundOneBarrier, RunsUntilNoThreadSignalsThatItWaits) {
  expect_rewrite(
      cleaned_after(in_groups_of({8, 1, 1}, with_arguments(loop_around_one_barrier, true))), R"(
    entry function @k() {
      barrier
      fence
      ret
    })",
      R"(
    variable @signals shared size 16 align 4
    entry function @k() {
      %signals: ptr = address @signals
      store %signals, i32 0 [align 4]
      %0: ptr = offset %signals, i64 4
      store %0, i32 0 [align 4]
      %1: ptr = offset %signals, i64 8
      store %1, i32 0 [align 4]
      %2: ptr = offset %signals, i64 12
      store %2, i32 0 [align 4]
      barrier
      loop ^l i32 1, i32 1 (%state: i32, %iteration: i32) {
        %parity: i32 = bit_and %iteration, i32 1
        %wide: i64 = sext %parity
        %bytes: i64 = shl %wide, i32 3
        %signal: ptr = offset %signals, %bytes
        %waits: bool = ne %state, i32 0
        if_else ^raise %waits {
          store %signal, %iteration [align 4]
          exit ^raise
        } { exit ^raise }
        barrier
        %seen: i32 = load %signal [align 4]
        %latest: i32 = group_uniform %seen
        %is_quiet: bool = ne %latest, %iteration
        if_else ^quiet %is_quiet { exit ^l } { exit ^quiet }
        %new_state: i32 = switch_on ^resume %state [case 1 0] {
          fence
          exit ^resume i32 0
        } { exit ^resume %state }
        %next: i32 = add %iteration, i32 1
        repeat ^l %new_state, %next
      }
      ret
    })");
}

TEST(VisiblyUniformBarriers, OnlyALoadThatDecidesIsMarked) {
  const auto kernel = [](const std::string& count) {
    return R"(
      variable @cell shared size 4 align 4
      entry function @k() {
        %cell: ptr = address @cell
        barrier
        %other: i32 = load %cell [align 4]
        )" +
           count + R"(
        barrier
        %goes_on: bool = ne %count, i32 0
        if_else ^more %goes_on { barrier
          exit ^more } { exit ^more }
        store %cell, %other [align 4]
        ret
      })";
  };
  const std::string plain = kernel("%count: i32 = load %cell [align 4]");
  const std::string marked =
      kernel("%seen: i32 = load %cell [align 4]\n %count: i32 = group_uniform %seen");
  expect_rewrite(mark_uniform_loads, plain, marked);
  expect_rewrite(make_barriers_visibly_uniform, plain, marked);
}

}  // namespace
}  // namespace kiln::passes
