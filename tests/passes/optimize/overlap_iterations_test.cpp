#include "passes/optimize/overlap_iterations.hpp"

#include "ir/interpret.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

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
  const Module overlapped = parse(testing::text_after(overlap_iterations, text));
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
  const Module module =
      parse(testing::text_after(overlap_iterations, loop_with(1, until("eq %next, %to"))));
  std::string order;
  module.functions[module.entry].walk([&](const Instruction& instruction) {
    if (instruction.op == Op::load || instruction.op == Op::mul) order += name(instruction.op)[0];
  });
  EXPECT_EQ(order, std::string(16, 'l') + std::string(16, 'm') + "llllmmmm" + "lm");
}

TEST(OverlapIterations, LeavesALoopThatMayEndEarlyOrWaits) {
  const std::string ending = while_true("slt %next, %to");
  testing::expect_unchanged(overlap_iterations, loop_with(1, ending, R"(
      %found: bool = eq %entry, i32 9
      if_else ^f %found { exit ^l %sum } { exit ^f })"));
  testing::expect_unchanged(overlap_iterations, loop_with(1, ending, "barrier"));
  testing::expect_unchanged(overlap_iterations, loop_with(1, while_true("slt %next, %entry")));
}

}  // namespace
}  // namespace kiln::passes
