#include "passes/optimize/overlap_iterations.hpp"

#include "ir/interpret.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

bool overlap(Module& module) { return overlap_iterations(module, 0); }

/// A loop from %from that mixes table entries. `ending` decides from %next whether it goes on.
std::string loop_with(int step, std::string_view ending, std::string_view extra = "") {
  return format(R"(
    variable @table constant size 16 align 4 bytes "0102030405060708090a0b0c0d0e0f10"
    entry function @f(%from: i32, %to: i32) -> (i32) {{
      %table: ptr = address @table
      %result: i32 = loop ^l %from, i32 7 (%i: i32, %sum: i32) {{
        %low: i32 = bit_and %i, i32 15
        %wide: i64 = sext %low
        %place: ptr = offset %table, %wide
        %entry: i32 = load %place [align 1, width 1, read_only]
        %scaled: i32 = mul %sum, i32 31
        %mixed: i32 = add %scaled, %entry
        %next: i32 = add %i, i32 {}
        {}
        {}
      }}
      ret %result
    }})",
                step, extra, ending);
}

std::string while_true(std::string_view comparison) {
  return format(R"(%more: bool = {}
                   if_else ^t %more {{ repeat ^l %next, %mixed }} {{ exit ^t }}
                   exit ^l %mixed)",
                comparison);
}

std::string until(std::string_view comparison) {
  return format(R"(%done: bool = {}
                   if_else ^t %done {{ exit ^l %mixed }} {{ exit ^t }}
                   repeat ^l %next, %mixed)",
                comparison);
}

/// Runs the loop from `from` to each bound, as it was and as it has become.
void expect_same_sums(const std::string& text, std::uint32_t from, int first, int last, int step) {
  const Module plain = parse(text);
  const Module overlapped = parse(testing::text_after(overlap, text));
  ASSERT_NE(print(overlapped), print(plain));
  for (int distance = first; distance <= last; distance += step) {
    const Interpreter::Constants range{{Type::i32, from},
                                       {Type::i32, from + static_cast<std::uint32_t>(distance)}};
    ASSERT_EQ(Interpreter(overlapped).call(overlapped.entry, range),
              Interpreter(plain).call(plain.entry, range))
        << from << " + " << distance << text;
  }
}

TEST(OverlapIterations, KeepsEveryCountOfIterations) {
  for (const int step : {1, 3}) {
    for (const std::uint32_t from : {5U, 0x7FFF'FFD0U, 0xFFFF'FFF8U}) {
      expect_same_sums(loop_with(step, while_true("slt %next, %to")), from, -3, 40, 1);
      expect_same_sums(loop_with(step, while_true("ne %next, %to")), from, step, 40, step);
      expect_same_sums(loop_with(step, until("eq %next, %to")), from, step, 40, step);
    }
    expect_same_sums(loop_with(step, while_true("ult %next, %to")), 0x7FFF'FFF8U, -3, 40, 1);
    for (std::uint32_t from = 0; from < 60; ++from) {
      expect_same_sums(loop_with(step, while_true("slt %next, i32 50")), from, 0, 0, 1);
    }
  }
}

/// Each comparison, with the counter on either side of it, before its step or after, and going
/// towards the bound or away.
TEST(OverlapIterations, KeepsTheIterationsOfEveryKindOfTest) {
  for (const int step : {2, -2}) {
    for (const std::string_view op : {"slt", "sle", "ult", "ule"}) {
      const bool is_signed = op[0] == 's';
      const std::uint32_t wraps_at = is_signed ? 0x8000'0000U : 0;
      for (const std::string_view counter : {"%i", "%next"}) {
        const std::string below = format("{} {}, %to", op, counter);
        const std::string above = format("{} %to, {}", op, counter);
        for (const auto& [towards, away] :
             {std::pair(while_true(step > 0 ? below : above), while_true(step > 0 ? above : below)),
              std::pair(until(step > 0 ? above : below), until(step > 0 ? below : above))}) {
          // The first crosses the place where the other order wraps. The second ends by wrapping.
          expect_same_sums(loop_with(step, towards), wraps_at + 0x8000'0000U - 5 * step, -45, 45,
                           1);
          expect_same_sums(loop_with(step, away), wraps_at - 21 * step, -9, 9, 3);
        }
      }
    }
  }
}

TEST(OverlapIterations, LooksAheadWhereTheStepIsNoConstant) {
  std::string text = loop_with(3, while_true("slt %next, i32 100"));
  const std::string_view step = "%i, i32 3";
  text.replace(text.find(step), step.size(), "%to, %i");
  for (const std::uint32_t from : {0U, 60U, 99U}) expect_same_sums(text, from, 1, 110, 1);
}

TEST(OverlapIterations, StartsTheLoadsBeforeItUsesThem) {
  const auto and_clean_up = [](Runner& runner) {
    runner.run<overlap_iterations>(0U);
    clean_up(runner);
  };
  const Module module =
      parse(testing::text_after(and_clean_up, loop_with(1, until("eq %next, %to"))));
  std::string order;
  module.functions[module.entry].walk([&](const Instruction& instruction) {
    if (instruction.op == Op::load || instruction.op == Op::mul) order += name(instruction.op)[0];
  });
  EXPECT_EQ(order, std::string(16, 'l') + std::string(16, 'm') + "llllmmmm" + "lm");
}

TEST(OverlapIterations, LeavesALoopThatMayEndEarlyOrWaits) {
  const std::string ending = while_true("slt %next, %to");
  testing::expect_unchanged(overlap, loop_with(1, ending, R"(
      %found: bool = eq %entry, i32 9
      if_else ^f %found { exit ^l %sum } { exit ^f })"));
  testing::expect_unchanged(overlap, loop_with(1, ending, "barrier"));
  testing::expect_unchanged(overlap, loop_with(1, while_true("slt %next, %entry")));
}

/// Sums `count` words in each iteration while that many are left, starting from %i`before` and
/// %sum`before`. It leaves off at %i`count` and %sum`count`, or ends ^all if nothing is left.
std::string overlapped(int count, int before) {
  std::string loads;
  std::string sums;
  for (int item = 0; item < count; ++item) {
    loads += format(R"(
      %place{0}.{1}: ptr = offset %words, %at{0}.{1}
      %item{0}.{1}: i32 = load %place{0}.{1} [align 4, read_only]
      %at{0}.{2}: i64 = add %at{0}.0, i64 {3})",
                    count, item, item + 1, 4 * (item + 1));
    sums += format("%total{0}.{2}: i32 = add %total{0}.{1}, %item{0}.{1}\n", count, item, item + 1);
  }
  return format(R"(
    %i{0}: i64, %sum{0}: i32 = block ^stage{0} {{
      %second{0}: i64 = add %i{1}, i64 4
      %has_second{0}: bool = slt %second{0}, %n
      %room{0}: i64 = sub %n, %second{0}
      %is_far{0}: bool = ult i64 {2}, %room{0}
      %enters{0}: bool = bit_and %has_second{0}, %is_far{0}
      %skips{0}: bool = bit_xor %enters{0}, true
      if_else ^skip{0} %skips{0} {{ exit ^stage{0} %i{1}, %sum{1} }} {{ exit ^skip{0} }}
      %end{0}: i64, %all{0}: i32 = loop ^l{0} %i{1}, %sum{1} (%at{0}.0: i64, %total{0}.0: i32) {{
        {4}
        %more{0}: bool = slt %at{0}.{0}, %n
        %left{0}: i64 = sub %n, %at{0}.{0}
        %is_still_far{0}: bool = ult i64 {3}, %left{0}
        %again{0}: bool = bit_and %more{0}, %is_still_far{0}
        {5}
        if_else ^again{0} %again{0} {{ repeat ^l{0} %at{0}.{0}, %total{0}.{0} }} {{ exit ^again{0} }}
        if_else ^more{0} %more{0} {{ exit ^l{0} %at{0}.{0}, %total{0}.{0} }} {{ exit ^more{0} }}
        exit ^all %total{0}.{0}
      }}
      exit ^stage{0} %end{0}, %all{0}
    }})",
                count, before, 4 * (count - 2), 4 * (count - 1), loads, sums);
}

TEST(OverlapIterations, TakesSixteenAtATimeThenFourThenOne) {
  const std::string head =
      "entry function @f(%words: ptr, %n: i64, %i0: i64, %sum0: i32) -> (i32) {\n";
  const std::string body = R"((%i: i64, %sum: i32) {
      %place: ptr = offset %words, %i
      %item: i32 = load %place [align 4, read_only]
      %total: i32 = add %sum, %item
      %next: i64 = add %i, i64 4
      %more: bool = slt %next, %n
      if_else ^if %more { repeat ^l %next, %total } { exit ^if }
      exit ^l %total
    })";
  testing::expect_rewrite(testing::cleaned_after(overlap),
                          head + "%r: i32 = loop ^l %i0, %sum0 " + body + " ret %r }",
                          head + format(R"(
    %r: i32 = block ^all {{
      {}
      {}
      %rest: i32 = loop ^l %i4, %sum4 [keep_rolled] {}
      exit ^all %rest
    }}
    ret %r }})",
                                        overlapped(16, 0), overlapped(4, 16), body));
}

}  // namespace
}  // namespace kiln::passes
