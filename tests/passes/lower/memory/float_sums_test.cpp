// What these passes do for threads that meet is in the conformance suite.
#include <gmock/gmock.h>

#include "passes/combine/pair_sums.hpp"
#include "passes/lower/memory/exchanged_sums.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/scratch.hpp"
#include "support/format.hpp"
#include "support/image_kernels.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;
using ::testing::HasSubstr;
using ::testing::Not;

std::string with_sum(std::string_view more) {
  return format(R"(
    variable @cell shared size 4 align 4
    entry function @k(%x: f32) {{
      %cell: ptr = address @cell [shared]
      %old: f32 = atomic fadd %cell, %x [align 4, shared]
      {}
      ret
    }})",
                more);
}

TEST(ExchangeFloatSums, TakesTheCellAndPutsItBack) {
  expect_rewrite(cleaned_after(exchange_float_sums), with_sum(""), R"(
    variable @cell shared size 4 align 4
    entry function @k(%x: f32) {
      %cell: ptr = address @cell [shared]
      loop ^again %x (%own: f32) {
        %taken: i32 = atomic exchange %cell, i32 -2147483648 [align 4, shared]
        %number: f32 = bitcast %taken
        %total: f32 = fadd %number, %own
        %bits: i32 = bitcast %total
        %found: i32 = atomic exchange %cell, %bits [align 4, shared]
        %was_empty: bool = eq %found, i32 -2147483648
        if_else ^done %was_empty { exit ^again } { exit ^done }
        %next: f32 = bitcast %found
        repeat ^again %next
      }
      ret
    })");
}

TEST(ExchangeFloatSums, LeavesACellThatAnotherThreadCouldSeeEmpty) {
  expect_unchanged(exchange_float_sums,
                   with_sum("%seen: i32 = atomic read %cell, i32 0 [align 4, shared]"));
  expect_unchanged(exchange_float_sums, with_sum("%twice: f32 = fadd %old, %old"));
}

TEST(ExchangeDoubleSums, LeavesOnlyAtomicsOnWords) {
  Module module = elementwise(8, "%old: f64 = atomic fadd %to, f64 1.5 [align 8]");
  EXPECT_TRUE(may_need_scratch(module));
  lower_to_flat_addresses(module, header, false);
  ASSERT_TRUE(exchange_double_sums(module));
  validate(module);
  const Function& entry = module.functions[module.entry];
  EXPECT_FALSE(entry.contains(
      [&](const Instruction& each) { return word_atomics.is_broken_by(module, entry, each); }));
  EXPECT_THAT(print(module), HasSubstr("@scratch buffer"));
}

bool pairs(int distance, std::string_view between = "") {
  Module module = elementwise(4, format(R"(
      %a: f32 = atomic fadd %to, f32 1 [align 4]
      {}
      %next: ptr = offset %to, i64 {}
      %b: f32 = atomic fadd %next, f32 2 [align 4])",
                                        between, distance));
  const bool has_changed = pair_sums(module, 32);
  validate(module);
  EXPECT_EQ(module.functions[module.entry].contains(Op::read_lane), has_changed);
  return has_changed;
}

TEST(PairSums, TakesNeighboursThatNothingElseReaches) {
  EXPECT_TRUE(pairs(4));
  EXPECT_TRUE(pairs(-4, "%other: f32 = load %from [align 4]"));
  EXPECT_FALSE(pairs(8));
  EXPECT_FALSE(pairs(4, "%own: f32 = load %to [align 4]"));
  EXPECT_FALSE(pairs(4, "%ends: bool = eq %x, i32 3\nif_else ^e %ends { ret } { exit ^e }"));
}

TEST(MoveLocalsToScratch, InterleavesTheThreadsOfAGroup) {
  Module module = parse(R"(
    variable @arguments arguments size 16 align 8
    variable @small local size 64 align 4
    variable @large local size 4000 align 4
    entry function @k(%at: i32) {
      %small: ptr = address @small [local]
      %large: ptr = address @large [local]
      %kept: ptr = word %small, %at
      %moved: ptr = word %large, %at
      store %kept, i32 1 [align 4, local]
      store %moved, i32 2 [align 4, local]
      ret
    })");
  EXPECT_EQ(move_locals_to_scratch(module, 1024, 48), 4000 * 48);
  run_passes(clean_up, module);
  EXPECT_THAT(print(module), ::testing::AllOf(HasSubstr("@small"), Not(HasSubstr("@large")),
                                              HasSubstr(", i32 48000"), HasSubstr(", i32 48\n"),
                                              HasSubstr("i32 2 [align 4, buffer]")));
}

}  // namespace
}  // namespace kiln::passes
