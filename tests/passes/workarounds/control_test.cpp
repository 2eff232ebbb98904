// The passes that reshape loops and branches for the sake of a driver.
#include "ir/interpret.hpp"
#include "passes/lower/memory/tagged_pointers.hpp"
#include "passes/workarounds/bypasses.hpp"
#include "passes/workarounds/final_repeats.hpp"
#include "passes/workarounds/loop_budget.hpp"
#include "passes/workarounds/loop_chains.hpp"
#include "passes/workarounds/shallow_nesting.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"
#include "support/random_ir.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;
using testing::with_arguments;

constexpr std::string_view two_branches = R"(
    entry function @f(%c: bool, %n: i32) -> (i32) {
      %first: i32 = if_else ^a %c { exit ^a %n } { exit ^a i32 1 }
      %sum: i32 = add %first, %n
      %second: i32 = if_else ^b %c { exit ^b %sum } { exit ^b i32 2 }
      ret %second
    })";

TEST(Bypasses, LeadAroundEachFewBranches) {
  expect_rewrite(with_arguments(add_bypasses, 1), two_branches, R"(
    entry function @f(%c: bool, %n: i32) -> (i32) {
      %zero: i32 = opaque_zero
      %always: bool = eq %zero, i32 0
      %kept: i32 = if_else ^one %always {
        %first: i32 = if_else ^a %c { exit ^a %n } { exit ^a i32 1 }
        %sum: i32 = add %first, %n
        exit ^one %sum
      } { exit ^one i32 0 }
      %zero_again: i32 = opaque_zero
      %always_again: bool = eq %zero_again, i32 0
      %result: i32 = if_else ^two %always_again {
        %second: i32 = if_else ^b %c { exit ^b %kept } { exit ^b i32 2 }
        exit ^two %second
      } { exit ^two i32 0 }
      ret %result
    })");
  expect_unchanged(with_arguments(add_bypasses, 2), two_branches);
}

TEST(FinalRepeats, TheWayOutBecomesTheGuard) {
  expect_rewrite(end_loops_with_repeats, R"(
    function @f(%n: i32) -> (i32) {
      %last: i32 = loop ^iteration i32 0 (%i: i32) {
        %more: bool = ult %i, %n
        if_else ^test %more {
          %next: i32 = add %i, i32 1
          repeat ^iteration %next
        } { exit ^test }
        %twice: i32 = add %i, %i
        exit ^iteration %twice
      }
      ret %last
    })",
                 R"(
    function @f(%n: i32) -> (i32) {
      %last: i32 = loop ^iteration i32 0 (%i: i32) {
        %more: bool = ult %i, %n
        if_else ^test %more { exit ^test } {
          %twice: i32 = add %i, %i
          exit ^iteration %twice
        }
        %next: i32 = add %i, i32 1
        repeat ^iteration %next
      }
      ret %last
    })");
}

/// Whether a kernel is checked if it calls a search of so many iterations in a loop of so many.
bool is_checked_for_cuts(std::string_view outer, std::string_view inner) {
  const std::string text = format(R"(
    variable @word local size 4 align 4
    function @search(%p: ptr, %n: i32) {{
      loop ^l i32 1 (%i: i32) {{
        %word: i32 = load %p [align 4]
        %is_other: bool = ne %word, %i
        %is_early: bool = slt %i, {}
        %goes_on: bool = bit_and %is_early, %is_other
        if_else ^if %goes_on {{ exit ^if }} {{ exit ^l }}
        %next: i32 = add %i, i32 1
        repeat ^l %next
      }}
      ret
    }}
    entry function @f() {{
      %p: ptr = address @word
      %n: i32 = load %p [align 4]
      loop ^l i32 1 (%i: i32) {{
        call @search %p, %n
        %goes_on: bool = slt %i, {}
        if_else ^if %goes_on {{ exit ^if }} {{ exit ^l }}
        %next: i32 = add %i, i32 1
        repeat ^l %next
      }}
      ret
    }})",
                                  inner, outer);
  return testing::text_after(trap_if_loops_were_cut, text).find("trap") != std::string::npos;
}

TEST(LoopBudget, IsCheckedUnlessAllLoopsTogetherAreShort) {
  EXPECT_FALSE(is_checked_for_cuts("i32 10", "i32 32"));
  EXPECT_TRUE(is_checked_for_cuts("i32 300", "i32 300"));
  EXPECT_TRUE(is_checked_for_cuts("%n", "i32 2"));
  EXPECT_TRUE(is_checked_for_cuts("i32 2", "%n"));
}

TEST(LoopBudget, EveryReturnLeadsToALoopWithAKnownResult) {
  expect_rewrite(trap_if_loops_were_cut, R"(
    entry function @k() {
      %x: i32 = thread_index x
      loop ^l {
        %done: bool = eq %x, i32 0
        if_else ^if %done { ret } { repeat ^l }
        unreachable
      }
      unreachable
    })",
                 format(R"(site #0 "{}" "" 0)", loops_were_cut) + R"(
    entry function @k() {
      block ^kernel {
        %x: i32 = thread_index x
        loop ^l {
          %done: bool = eq %x, i32 0
          if_else ^if %done { exit ^kernel } { repeat ^l }
          unreachable
        }
        unreachable
      }
      %zero: i32 = opaque_zero
      %three: i32 = add %zero, i32 3
      %last: i32 = loop ^test %three, i32 1 (%count: i32, %value: i32) {
        %left: i32 = sub %count, i32 1
        %square: i32 = mul %value, %value
        %next: i32 = add %square, i32 1
        %ends: bool = eq %left, i32 0
        if_else ^ends %ends { exit ^test %next } { exit ^ends }
        repeat ^test %left, %next
      }
      %was_cut: bool = ne %last, i32 26
      if_else ^cut %was_cut { trap #0 } { exit ^cut }
      ret
    })");
}

TEST(BreakLoopChains, PutsTheFourthLoopInOneThatRunsOnce) {
  const std::string three_loops = R"(
    entry function @k() {
      loop ^1 { exit ^1 }
      loop ^2 { exit ^2 }
      loop ^3 { exit ^3 })";
  expect_unchanged(break_loop_chains, three_loops + " ret }");
  expect_rewrite(break_loop_chains, three_loops + " loop ^4 { exit ^4 } ret }", three_loops + R"(
      loop ^once {
        loop ^4 { exit ^4 }
        %zero: i32 = opaque_zero
        %never: bool = ne %zero, i32 0
        if_else ^if %never { repeat ^once } { exit ^if }
        exit ^once
      }
      ret
    })");
}

constexpr std::string_view two_conditions = R"(
    function @use(%n: i32)
    entry function @k() {
      %n: i32 = thread_index x
      %a: bool = ult %n, i32 9
      if_else ^a %a {
        %b: bool = ult %n, i32 3
        if_else ^b %b {
          call @use i32 1
          exit ^b
        } { exit ^b }
        call @use i32 2
        exit ^a
      } { exit ^a }
      ret
    })";

TEST(LimitNesting, LeavesWhatIsShallowEnough) {
  expect_unchanged(with_arguments(limit_nesting, NestingLimits{}), two_conditions);
}

/// Runs `body` if the counter holds `label`, and then sets the counter to `next`.
std::string segment(int label, std::string_view body, std::string_view next) {
  return format(R"(
    %counter{0}: ptr = address @kept [local]
    %label{0}: i32 = load %counter{0} [align 4, local]
    %is_due{0}: bool = eq %label{0}, i32 {0}
    if_else ^if{0} %is_due{0} {{
      block ^segment{0} {{
        {1}
        %again{0}: ptr = address @kept [local]
        store %again{0}, {2} [align 4, local]
        exit ^segment{0}
      }}
      exit ^if{0}
    }} {{ exit ^if{0} }})",
                label, body, next);
}

TEST(LimitNesting, LaysDeepConditionsOutAsSegments) {
  const NestingLimits limits{.deepest = 1, .deepest_in_segment = 0, .has_words = false};
  std::string flat = R"(
    variable @kept local size 4 align 4
    variable @kept.1 local size 4 align 4
    function @use(%n: i32)
    entry function @k() {
      %counter: ptr = address @kept [local]
      store %counter, i32 1 [align 4, local])";
  flat += segment(1, R"(
      %n: i32 = thread_index x
      %0: ptr = address @kept.1 [local]
      store %0, %n [align 4, local]
      %1: ptr = address @kept.1 [local]
      %2: i32 = load %1 [align 4, local]
      %a: bool = ult %2, i32 9
      %side_of_a: i32 = select %a, i32 3, i32 4)",
                  "%side_of_a");
  flat += segment(3, R"(
      %3: ptr = address @kept.1 [local]
      %4: i32 = load %3 [align 4, local]
      %b: bool = ult %4, i32 3
      %side_of_b: i32 = select %b, i32 6, i32 7)",
                  "%side_of_b");
  flat += segment(6, "call @use i32 1", "i32 5") + segment(7, "", "i32 5");
  flat += segment(5, "call @use i32 2", "i32 2") + segment(4, "", "i32 2");
  flat += segment(2, "", "i32 8") + " ret }";
  expect_rewrite(with_arguments(limit_nesting, limits), two_conditions, flat);
}

TEST(ShaderControl, KeepsTheMeaningOfRandomPrograms) {
  const ir::Interpreter::Constants arguments{
      {ir::Type::i32, 7}, {ir::Type::i32, 0x9ABC'DEF1}, {ir::Type::i64, 0x1234'5678'9ABC'DEF1}};
  std::uint32_t added = 0;
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    const ir::Module before = testing::random_module(seed);
    ir::Module after = before;
    lower_to_tagged_pointers(after);
    testing::run_passes(clean_up, after);
    end_loops_with_repeats(after);
    break_loop_chains(after);
    const std::uint32_t variables = after.variables.size();
    limit_nesting(after, {.deepest = 2,
                          .deepest_in_segment = 1 + static_cast<int>(seed % 3),
                          .has_words = false,
                          .has_jumps = seed % 2 == 0});
    ir::validate(after);
    added += after.variables.size() - variables;
    ASSERT_EQ(ir::Interpreter(after).call(after.entry, arguments),
              ir::Interpreter(before).call(before.entry, arguments))
        << ir::print(before);
  }
  EXPECT_GT(added, 100U);
}

}  // namespace
}  // namespace kiln::passes
