#include <gmock/gmock.h>

#include <string>

#include "frontend/llvm_testing.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

ir::Module with_tripling_callee(const std::string& caller) {
  return merged_and_translated(caller + R"(
      define internal i32 @callee(i32 %x) {
        %tripled = mul i32 %x, 3
        ret i32 %tripled
      })");
}

int count_calls(const ir::Module& module) {
  int count = 0;
  module.functions[module.find_function("f")].walk(
      [&](const ir::Instruction& each) { count += each.op == ir::Op::call; });
  return count;
}

TEST(MergeExclusiveCalls, LeavesAsManyAsTheLongestPathHas) {
  const ir::Module module = with_tripling_callee(R"(
      define i32 @f(i32 %way, i32 %x) {
        switch i32 %way, label %none [ i32 1, label %once
                                       i32 2, label %twice ]
      none:
        ret i32 %x
      once:
        %kept = udiv i32 %x, 2
        %only = call i32 @callee(i32 %kept)
        %sum = add i32 %only, %kept
        ret i32 %sum
      twice:
        %first = call i32 @callee(i32 %x)
        %second = call i32 @callee(i32 %first)
        %difference = sub i32 %second, %first
        ret i32 %difference
      })");
  EXPECT_EQ(count_calls(module), 2);
  EXPECT_THAT(results_of(module, {0, 10}), ElementsAre(10));
  EXPECT_THAT(results_of(module, {1, 10}), ElementsAre(20));
  EXPECT_THAT(results_of(module, {2, 10}), ElementsAre(60));
}

TEST(MergeExclusiveCalls, KeepsEachInItsLoop) {
  const ir::Module module = with_tripling_callee(R"(
      define i32 @f(i1 %loops) {
      entry:
        br i1 %loops, label %body, label %other
      body:
        %old = phi i32 [ 1, %entry ], [ %new, %body ]
        %new = call i32 @callee(i32 %old)
        %is_small = icmp ult i32 %new, 50
        br i1 %is_small, label %body, label %end
      end:
        ret i32 %new
      other:
        %once = call i32 @callee(i32 2)
        ret i32 %once
      })");
  EXPECT_EQ(count_calls(module), 2);
  EXPECT_THAT(results_of(module, {0}), ElementsAre(6));
  EXPECT_THAT(results_of(module, {1}), ElementsAre(81));
}

}  // namespace
}  // namespace kiln::testing
