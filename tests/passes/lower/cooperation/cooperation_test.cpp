// The three passes by their text, and then together by what their code computes.
#include <algorithm>
#include <cstring>

#include "ir/interpret.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/thread_loops.hpp"
#include "passes/lower/cooperation/uniform_barriers.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using testing::expect_rewrite;
using testing::expect_unchanged;

constexpr std::uint32_t threads = 6;
constexpr std::uint32_t warp_size = 2;

void exchanges(Module& module) {
  module.group_size = {threads, 1, 1};
  lower_exchanges(module, {.warp_size = warp_size});
  testing::run_passes(clean_up, module);
}

void loops(Module& module) {
  module.group_size = {threads, 1, 1};
  lower_groups_to_loops(module, warp_size, 1, 0);
  testing::run_passes(clean_up, module);
}

TEST(LowerExchanges, LeavesPlainBarriers) {
  expect_unchanged(exchanges, "entry function @k() { barrier\n ret }");
}

TEST(LowerExchanges, ShufflesThroughSharedMemory) {
  expect_rewrite(exchanges, R"(
    site #0 "{0}" "" 0
    entry function @k() {
      %got: i32 = shuffle_down i32 7, i32 1, i32 2
      %wide: i64 = zext %got
      trap #0 %wide
    }
  )",
                 R"(
    variable @shuffled shared size 24 align 4
    site #0 "{0}" "" 0
    entry function @k() {
      %0: i32 = thread_index x
      %1: i32 = bit_and %0, i32 1
      %2: i32 = add %1, i32 1 [no_signed_wrap]
      %3: bool = ult %2, i32 2
      %4: i64 = sext %0
      %5: i64 = shl %4, i32 2
      %6: ptr = address @shuffled
      %7: ptr = offset %6, %5
      store %7, i32 7 [align 4]
      warp_barrier
      %8: i32 = bit_and %2, i32 1
      %9: i32 = bit_and %0, i32 -2
      %10: i32 = add %9, %8 [no_signed_wrap]
      %11: i32 = select %3, %10, %0
      %12: i64 = sext %11
      %13: i64 = shl %12, i32 2
      %14: ptr = offset %6, %13
      %15: i32 = load %14 [align 4]
      %16: i64 = zext %15
      trap #0 %16
    }
  )");
}

TEST(LowerExchanges, CountsVotesAndTakesThemBack) {
  expect_rewrite(exchanges, R"(
    site #0 "{0}" "" 0
    entry function @k() {
      %got: i32 = barrier_count true
      %wide: i64 = zext %got
      trap #0 %wide
    }
  )",
                 R"(
    variable @vote_count shared size 4 align 4
    site #0 "{0}" "" 0
    entry function @k() {
      %0: i32 = thread_index x
      %1: bool = ult %0, i32 1
      if_else ^0 %1 {
        %2: i64 = sext %0
        %3: i64 = shl %2, i32 2
        %4: ptr = address @vote_count
        %5: ptr = offset %4, %3
        store %5, i32 0 [align 4]
        exit ^0
      } { exit ^0 }
      barrier
      %6: ptr = address @vote_count
      %7: i32 = atomic add %6, i32 1 [align 4, group]
      barrier
      %8: i32 = load %6 [align 4]
      barrier
      %9: i32 = atomic add %6, i32 -1 [align 4, group]
      %10: i64 = zext %8
      trap #0 %10
    }
  )");
}

TEST(MakeBarriersUniform, OnlyWidensBarriersThatAllThreadsReach) {
  const auto with = [](std::string_view barrier) {
    return format(R"(
      entry function @k() {{
        %g: i32 = group_index x
        %first: bool = eq %g, i32 0
        if_else ^a %first {{ ret }} {{ exit ^a }}
        {}
        ret
      }})",
                  barrier);
  };
  expect_unchanged(make_barriers_uniform, with("barrier"));
  expect_rewrite(make_barriers_uniform, with("warp_barrier"), with("barrier"));
}

TEST(MakeBarriersUniform, LeavesOnlyAFewBranchesAroundBarriersIfAsked) {
  const auto with_branches = [](int count) {
    std::string text = "entry function @k() {\n %g: i32 = group_index x\n";
    for (int at = 0; at < count; ++at) {
      text += format(R"(%c{0}: bool = eq %g, i32 {0}
        if_else ^a{0} %c{0} {{ barrier
          exit ^a{0} }} {{ exit ^a{0} }}
        )",
                     at);
    }
    return text + "ret }";
  };
  expect_unchanged(make_barriers_uniform, with_branches(5));
  expect_unchanged(make_barriers_uniform_and_plain, with_branches(4));
  EXPECT_TRUE(testing::text_after(make_barriers_uniform_and_plain, with_branches(5))
                  .starts_with("variable @signals"));
}

TEST(MakeBarriersUniform, TakesBarriersOutOfLoopsIfAsked) {
  const auto in_loop = [](const char* body) {
    return format(R"(entry function @k() {{
      %count: i32 = group_index x
      loop ^iterations i32 0 (%iteration: i32) {{
        %is_last: bool = eq %iteration, %count
        {}
        if_else ^end %is_last {{ exit ^iterations }} {{ exit ^end }}
        %next: i32 = add %iteration, i32 1
        repeat ^iterations %next
      }}
      ret }})",
                  body);
  };
  const std::string branching = in_loop("if_else ^a %is_last { exit ^a } { barrier\n exit ^a }");
  expect_unchanged(make_barriers_uniform_and_plain, in_loop("barrier"));
  expect_unchanged(make_barriers_uniform, branching);
  EXPECT_TRUE(testing::text_after(make_barriers_uniform_and_plain, branching)
                  .starts_with("variable @signals"));
  EXPECT_TRUE(testing::text_after(make_barriers_uniform_for_spare_lanes, in_loop("barrier"))
                  .starts_with("variable @signals"));
  expect_unchanged(make_barriers_uniform_for_spare_lanes, "entry function @k() { barrier\n ret }");
}

TEST(MakeBarriersUniform, KeepsThreadsThatReturnArriving) {
  expect_rewrite(make_barriers_uniform, R"(
    entry function @k() {
      %t: i32 = thread_index x
      %first: bool = eq %t, i32 0
      if_else ^a %first { ret } { exit ^a }
      barrier
      fence [sequential]
      ret
    }
  )",
                 R"(
    variable @signals shared size 16 align 4
    entry function @k() {
      %0: ptr = address @signals
      store %0, i32 0 [align 4]
      %1: ptr = offset %0, i64 4
      store %1, i32 0 [align 4]
      %2: ptr = offset %0, i64 8
      store %2, i32 0 [align 4]
      %3: ptr = offset %0, i64 12
      store %3, i32 0 [align 4]
      barrier
      %4: i32 = block ^0 {
        %5: i32 = thread_index x
        %6: bool = eq %5, i32 0
        if_else ^1 %6 { exit ^0 i32 0 } { exit ^1 }
        exit ^0 i32 1
      }
      loop ^2 %4, i32 1 (%7: i32, %8: i32) {
        %9: i32 = bit_and %8, i32 1
        %10: i64 = sext %9
        %11: i64 = shl %10, i32 3
        %12: ptr = offset %0, %11
        %13: bool = ne %7, i32 0
        if_else ^3 %13 {
          store %12, %8 [align 4]
          exit ^3
        } { exit ^3 }
        barrier
        %14: i32 = load %12 [align 4]
        %15: bool = ne %14, %8
        if_else ^4 %15 { exit ^2 } { exit ^4 }
        %16: i32 = switch_on ^5 %7 [case 1 0] {
          fence [sequential]
          exit ^5 i32 0
        } { exit ^5 %7 }
        %17: i32 = add %8, i32 1
        repeat ^2 %16, %17
      }
      ret
    }
  )");
}

// %own is kept for each thread, %common for the group, and %t is recomputed.
TEST(LowerGroupsToLoops, SplitsAtABarrier) {
  expect_rewrite(loops, R"(
    variable @tile shared size 16 align 4
    entry function @k() {
      %t: i32 = thread_index x
      %tile: ptr = address @tile
      %own: i32 = load %tile [align 4]
      %g: i32 = group_index x
      %common: i32 = udiv i32 100, %g
      barrier
      store %tile, %t, %own, %common, %g [align 4]
      ret
    }
  )",
                 R"(
    variable @tile local size 16 align 4
    variable @arguments arguments size 64 align 8
    variable @saved0 local size 24 align 4
    variable @saved1 local size 4 align 4
    entry function @k() {
      loop ^0 i32 0 (%0: i32) {
        %1: ptr = address @tile
        %2: i32 = load %1 [align 4]
        %3: i32 = launch_index x
        %4: i32 = udiv i32 100, %3
        %5: i64 = zext %0
        %6: i64 = shl %5, i32 2
        %7: ptr = address @saved0
        %8: ptr = offset %7, %6
        store %8, %2 [align 4]
        %9: ptr = address @saved1
        store %9, %4 [align 4]
        %10: i32 = add %0, i32 1 [no_signed_wrap]
        %11: bool = ult %10, i32 6
        if_else ^1 %11 { repeat ^0 %10 } { exit ^1 }
        exit ^0
      }
      loop ^2 i32 1 (%12: i32) {
        %13: bool = ule %12, i32 0
        if_else ^3 %13 { exit ^2 } { exit ^3 }
        switch_on ^4 %12 [case 1 0] {
          %14: ptr = address @saved1
          %15: i32 = load %14 [align 4]
          loop ^5 i32 0 (%16: i32) {
            %17: i64 = zext %16
            %18: i64 = shl %17, i32 2
            %19: ptr = address @saved0
            %20: ptr = offset %19, %18
            %21: i32 = load %20 [align 4]
            %22: ptr = address @tile
            %23: i32 = launch_index x
            store %22, %16, %21, %15, %23 [align 4]
            %24: i32 = add %16, i32 1 [no_signed_wrap]
            %25: bool = ult %24, i32 6
            if_else ^6 %25 { repeat ^5 %24 } { exit ^6 }
            exit ^5
          }
          exit ^4
        } { exit ^4 }
        repeat ^2 i32 0
      }
      ret
    }
  )");
}

Module kernel_with(std::string_view body) {
  return parse(format(R"(
      variable @out shared size 24 align 4
      entry function @k() {{
        %t: i32 = thread_index x
        %out: ptr = address @out
        %bytes: i64 = umul_wide %t, i32 4
        %mine: ptr = offset %out, %bytes
        {}
      }})",
                      body));
}

/// What the threads of one group leave at %mine, a word of their own that starts as zero. They are
/// run both as they are, and as a device that needs uniform barriers would have them.
void expect_results(std::string_view body, const std::array<std::uint32_t, threads>& expected) {
  for (const bool is_uniform : {false, true}) {
    Module module = kernel_with(body);
    exchanges(module);
    if (is_uniform) {
      testing::run_passes(make_barriers_uniform, module);
      EXPECT_FALSE(module.functions[module.entry].contains(Op::warp_barrier));
    }
    lower_groups_to_loops(module, warp_size, 1, 0);
    assign_address_spaces(module);
    expand_atomics(module, {});
    validate(module);

    Interpreter interpreter(module);
    interpreter.call(module.entry, {});
    const auto out = std::ranges::find(module.variables, "out", &Variable::name);
    const VariableId id{static_cast<std::uint32_t>(out - module.variables.begin())};
    std::array<std::uint32_t, threads> results{};
    std::memcpy(results.data(), interpreter.snapshot(id).bytes.data(), sizeof results);
    EXPECT_EQ(results, expected) << (is_uniform ? "in iterations" : "as it is");
  }
}

TEST(LoweredGroup, ThreadsLeaveALoopOneByOne) {
  expect_results(R"(
    loop ^l i32 0, i32 0 (%i: i32, %sum: i32) {
      store %mine, %sum [align 4]
      %done: bool = eq %i, %t
      if_else ^a %done { ret } { exit ^a }
      %votes: i32 = barrier_count true
      %more: i32 = add %sum, %votes
      %next: i32 = add %i, i32 1
      repeat ^l %next, %more
    }
    ret)",
                 {0, 5, 9, 12, 14, 15});
}

// Warp n swaps n times, so the first waits at the barrier for two iterations.
TEST(LoweredGroup, ABarrierWaitsForTheSlowestWarp) {
  expect_results(R"(
    %warp: i32 = lshr %t, i32 1
    %value: i32 = loop ^l i32 0, %t (%i: i32, %x: i32) {
      %done: bool = eq %i, %warp
      if_else ^a %done { exit ^l %x } { exit ^a }
      %other: i32 = shuffle_xor %x, i32 1, i32 2
      %y: i32 = add %other, i32 10
      %next: i32 = add %i, i32 1
      repeat ^l %next, %y
    }
    store %mine, %value [align 4]
    barrier
    %last: ptr = offset %out, i64 20
    %seen: i32 = load %last [align 4]
    barrier
    %sum: i32 = add %seen, %value
    store %mine, %sum [align 4]
    ret)",
                 {25, 26, 38, 37, 49, 50});
}

TEST(LoweredGroup, AnExitLeavesTwoLoopsAcrossABarrier) {
  expect_results(R"(
    %result: i32 = loop ^outer i32 0, %t (%i: i32, %x: i32) {
      %y: i32 = loop ^inner i32 0, %x (%j: i32, %z: i32) {
        barrier
        %both: i32 = add %i, %j
        %done: bool = eq %both, i32 3
        if_else ^a %done { exit ^outer %z } { exit ^a }
        %twice: i32 = add %z, %z
        %again: bool = eq %j, i32 0
        if_else ^b %again { repeat ^inner i32 1, %twice } { exit ^b }
        exit ^inner %twice
      }
      %next: i32 = add %i, i32 1
      repeat ^outer %next, %y
    }
    store %mine, %result [align 4]
    ret)",
                 {0, 32, 64, 96, 128, 160});
}

/// Steps that each swap values between threads, unless a bit of `skipped` says not to. That is
/// loaded, so nothing proves that the threads agree on it.
std::string conditional_steps(int count, std::uint32_t skipped) {
  std::string text = format(R"(
    store %mine, i32 {} [align 4]
    %skipped: i32 = load %mine [align 4]
    %x0: i32 = add %t, i32 0
    %mirror: i32 = sub i32 5, %t
    %at: i64 = umul_wide %mirror, i32 4
    %other: ptr = offset %out, %at)",
                            skipped);
  for (int step = 0; step < count; ++step) {
    text += format(R"(
      %bit{0}: i32 = bit_and %skipped, i32 {2}
      %skips{0}: bool = ne %bit{0}, i32 0
      %y{0}: i32 = if_else ^s{0} %skips{0} {{ exit ^s{0} %x{0} }} {{
        store %mine, %x{0} [align 4]
        barrier
        %got{0}: i32 = load %other [align 4]
        barrier
        exit ^s{0} %got{0}
      }}
      %x{1}: i32 = add %y{0}, %t)",
                   step, step + 1, 1U << step % 30);
  }
  return text + format("\nstore %mine, %x{} [align 4]\nret", count);
}

TEST(LoweredGroup, ThreadsPassALongRunOfConditionalBarriers) {
  for (const std::uint32_t skipped : {0U, 0xFFFU, 0x35AU, 0x7F0U}) {
    std::array<std::uint32_t, threads> expected{0, 1, 2, 3, 4, 5};
    for (int step = 0; step < 12; ++step) {
      if ((skipped >> step & 1) == 0) std::ranges::reverse(expected);
      for (std::uint32_t thread = 0; thread < threads; ++thread) expected[thread] += thread;
    }
    expect_results(conditional_steps(12, skipped), expected);
  }
}

TEST(LoweredGroup, GrowsInStepWithItsConditionalBarriers) {
  const auto uniform = [](Module& module) { testing::run_passes(make_barriers_uniform, module); };
  for (const auto lower : {&loops, +uniform}) {
    const auto size_for = [&](int steps) {
      Module module = kernel_with(conditional_steps(steps, 0));
      module.group_size = {threads, 1, 1};
      lower(module);
      return module.functions[module.entry].size(module.functions[module.entry].body);
    };
    EXPECT_LT(size_for(120), 12 * size_for(12));
  }
}

}  // namespace
}  // namespace kiln::passes
