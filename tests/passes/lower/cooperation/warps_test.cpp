// Warps on hardware whose subgroups or vectors are narrower, as wide or wider.
#include <cstring>
#include <functional>

#include "ir/interpret.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/thread_loops.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/vectorize/vectorize.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using testing::cleaned_after;
using testing::expect_rewrite;
using testing::in_groups_of;
using testing::with_arguments;

auto exchanges_with(const ExchangeOptions& options) {
  return cleaned_after(in_groups_of({64, 1, 1}, with_arguments(lower_exchanges, options)));
}

TEST(LowerExchanges, SplitsAWideSubgroup) {
  expect_rewrite(exchanges_with({.native_lanes = 64}), R"(
    function @use(%x: i32, %votes: i64)
    entry function @k(%x: i32, %vote: bool) {
      %got: i32 = shuffle_down %x, i32 1, i32 32
      %votes: i64 = ballot %vote
      call @use %got, %votes
      ret
    })",
                 R"(
    function @use(%x: i32, %votes: i64)
    entry function @k(%x: i32, %vote: bool) {
      %lane: i32 = lane
      %in_warp: i32 = bit_and %lane, i32 31
      %next: i32 = add %lane, i32 1 [no_signed_wrap]
      %next_in_warp: i32 = add %in_warp, i32 1 [no_signed_wrap]
      %is_valid: bool = ult %next_in_warp, i32 32
      %source: i32 = select %is_valid, %next, %lane
      %got: i32 = read_lane %x, %source
      %of_both: i64 = ballot %vote
      %first: i32 = bit_and %lane, i32 -32
      %shifted: i64 = lshr %of_both, %first
      %votes: i64 = bit_and %shifted, i64 4294967295
      call @use %got, %votes
      ret
    })");
}

TEST(LowerExchanges, KeepsAShuffleThatStaysWithinANarrowSubgroup) {
  expect_rewrite(exchanges_with({.native_lanes = 4}), R"(
    entry function @k(%x: i32) -> (i32) {
      %got: i32 = shuffle_xor %x, i32 2, i32 32
      ret %got
    })",
                 R"(
    entry function @k(%x: i32) -> (i32) {
      %lane: i32 = lane
      %other: i32 = bit_xor %lane, i32 2
      %got: i32 = read_lane %x, %other
      ret %got
    })");
}

TEST(LowerExchanges, WaitsBeforeItWritesAnArrayThatMayStillBeRead) {
  const auto waits_in = [](std::string text, bool has_one_core) {
    for (std::size_t at = 0; (at = text.find("SWAP", at)) != std::string::npos;) {
      text.replace(at, 4, format("%got{}: i32 = shuffle_xor i32 7, i32 1, i32 32\n", at));
    }
    Module module = parse(format("entry function @k(%c: bool) {{ {}\n ret }}", text));
    exchanges_with({.has_one_core = has_one_core})(module);
    int count = 0;
    module.functions[module.entry].walk(
        [&](const Instruction& each) { count += each.op == Op::warp_barrier ? 1 : 0; });
    return count;
  };
  EXPECT_EQ(waits_in("SWAP SWAP SWAP", false), 5);
  EXPECT_EQ(waits_in("SWAP SWAP SWAP", true), 3);
  EXPECT_EQ(waits_in("SWAP barrier\n SWAP", false), 2);
  EXPECT_EQ(waits_in("SWAP if_else ^a %c { barrier\n exit ^a } { exit ^a } SWAP", false), 3);
  EXPECT_EQ(waits_in("if_else ^a %c { SWAP exit ^a } { SWAP exit ^a } SWAP", true), 4);
  EXPECT_EQ(waits_in("loop ^l { SWAP if_else ^a %c { repeat ^l } { exit ^l } unreachable }", true),
            2);
}

// --- By what the code computes -------------------------------------------------------------------

constexpr std::uint32_t threads = 22;
constexpr std::uint32_t warp_size = 8;

/// Runs a group in vectors of each size, and expects `expected(thread)` in each thread's %got.
void expect_on_any_hardware(std::string_view body, const std::function<int(int)>& expected) {
  for (const std::uint32_t lanes : {1, 2, 4, 8, 16}) {
    Module module = parse(format(R"(
      variable @out shared size 88 align 4
      entry function @k() {{
        %t: i32 = thread_index x
        {}
        %out: ptr = address @out
        %bytes: i64 = umul_wide %t, i32 4
        %mine: ptr = offset %out, %bytes
        store %mine, %got [align 4, volatile]
        ret
      }})",
                                 body));
    module.group_size = {threads, 1, 1};
    lower_exchanges(module, {warp_size, lanes, /*has_one_core=*/true});
    lower_groups_to_loops(module, std::max(warp_size, lanes), lanes, 0);
    if (lanes > 1) {
      testing::run_passes(vectorize, module, VectorTarget{.lanes = lanes, .ignores_cost = true});
    }
    assign_address_spaces(module);
    expand_atomics(module, {});

    Interpreter interpreter(module);
    interpreter.call(module.entry, {});
    const auto out = std::ranges::find(module.variables, "out", &Variable::name);
    const VariableId id{static_cast<std::uint32_t>(out - module.variables.begin())};
    std::array<int, threads> results{};
    std::memcpy(results.data(), interpreter.snapshot(id).bytes.data(), sizeof results);
    for (int thread = 0; thread < std::ssize(results); ++thread) {
      EXPECT_EQ(results.at(thread), expected(thread)) << thread << ", with lanes: " << lanes;
    }
  }
}

TEST(LoweredWarps, ShuffleWithinSegments) {
  expect_on_any_hardware("%got: i32 = shuffle %t, i32 5, i32 4",
                         [](int t) { return t / 4 * 4 + 1; });
  expect_on_any_hardware("%got: i32 = shuffle_up %t, i32 3, i32 8",
                         [](int t) { return t % 8 >= 3 ? t - 3 : t; });
  expect_on_any_hardware("%got: i32 = shuffle_down %t, i32 1, i32 2", [](int t) { return t | 1; });
  expect_on_any_hardware("%got: i32 = shuffle_xor %t, i32 5, i32 2",
                         [](int t) { return t % 8 >= 4 ? t ^ 5 : t; });
}

TEST(LoweredWarps, VoteTwice) {
  expect_on_any_hardware(R"(
    %rest: i32 = urem %t, i32 3
    %vote: bool = eq %rest, i32 0
    %all: i64 = ballot true
    %some: i64 = ballot %vote
    %others: i64 = bit_xor %all, %some
    %got: i32 = low_word %others)",
                         [](int t) { return std::array{0xB6, 0x6D, 0x1B}.at(t / 8); });
}

TEST(LoweredWarps, WaitWithoutTheOthers) {
  expect_on_any_hardware(R"(
    %is_first: bool = ult %t, i32 8
    %got: i32 = if_else ^a %is_first { exit ^a i32 -1 } {
      %before: i32 = shuffle_up %t, i32 1, i32 8
      %second: i32 = shuffle %before, i32 5, i32 8
      exit ^a %second
    })",
                         [](int t) { return t < 8 ? -1 : t / 8 * 8 + 4; });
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

TEST(LowerGroupsToLoops, RunsOneVectorInEachIteration) {
  expect_rewrite(in_groups_of({8, 1, 1}, with_arguments(lower_groups_to_loops, 32U, 4U, 0U)), R"(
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
      %last_state: i32 = loop ^vectors i32 0, i32 0 (%vector: i32, %earlier: i32) {
        %first: i32 = mul %vector, i32 4
        %lane: i32 = lane
        %x: i32 = add %first, %lane
        %state: i32 = block ^thread {
          %group: i32 = launch_index x
          call @use %x, %group
          exit ^thread i32 0
        }
        %next: i32 = add %vector, i32 1 [no_signed_wrap]
        %more: bool = ult %next, i32 2
        if_else ^if %more { repeat ^vectors %next, %state } { exit ^if }
        exit ^vectors %state
      }
      %of_lane_0: i32 = read_lane %last_state, i32 0
      ret
    })");
}

}  // namespace
}  // namespace kiln::passes
