// Blocks and branches become nested constructs.
#include <gmock/gmock.h>

#include <cstdint>

#include "frontend/llvm_testing.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

TEST(TranslateBranches, APhiBecomesTheResultOfAnIf) {
  expect_translation(R"(
      define i32 @f(i1 %c, i32 %x) {
      entry:
        br i1 %c, label %double, label %join
      double:
        %twice = add i32 %x, %x
        br label %join
      join:
        %r = phi i32 [ %twice, %double ], [ 7, %entry ]
        ret i32 %r
      })",
                     R"(
      function @f(%c: bool, %x: i32) -> (i32) {
        %r: i32 = if_else ^join %c {
          %twice: i32 = add %x, %x
          exit ^join %twice
        } {
          exit ^join i32 7
        }
        ret %r
      })");
}

TEST(TranslateLoops, TheHeadersPhisBecomeParameters) {
  expect_translation(R"(
      define i32 @f(i32 %n) {
      entry:
        br label %loop
      loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
        %more = add i32 %sum, %i
        %next = add nsw i32 %i, 1
        %again = icmp slt i32 %next, %n
        br i1 %again, label %loop, label %done
      done:
        ret i32 %more
      })",
                     R"(
      function @f(%n: i32) -> (i32) {
        %r: i32 = loop ^loop i32 0, i32 0 (%i: i32, %sum: i32) {
          %more: i32 = add %sum, %i
          %next: i32 = add %i, i32 1 [no_signed_wrap]
          %again: bool = slt %next, %n
          if_else ^test %again {
            repeat ^loop %next, %more
          } {
            exit ^test
          }
          exit ^loop %more
        }
        ret %r
      })");
}

TEST(TranslateLoops, PhisThatSwapReadTheirOldValues) {
  const ir::Module module = translated(R"(
      define i32 @f(i32 %n) {
      entry:
        br label %loop
      loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        %a = phi i32 [ 10, %entry ], [ %b, %loop ]
        %b = phi i32 [ 20, %entry ], [ %a, %loop ]
        %next = add i32 %i, 1
        %again = icmp ult i32 %i, %n
        br i1 %again, label %loop, label %done
      done:
        ret i32 %a
      })");
  EXPECT_THAT(results_of(module, {0}), ElementsAre(10));
  EXPECT_THAT(results_of(module, {1}), ElementsAre(20));
  EXPECT_THAT(results_of(module, {2}), ElementsAre(10));
}

TEST(TranslateLoops, ABranchMayLeaveTwoAtOnce) {
  // Finds the first factors of %n that are both below 10, as the digits of a number.
  const ir::Module module = translated(R"(
      define i32 @f(i32 %n) {
      entry:
        br label %outer
      outer:
        %i = phi i32 [ 1, %entry ], [ %next_i, %outer_latch ]
        br label %inner
      inner:
        %j = phi i32 [ 1, %outer ], [ %next_j, %inner_latch ]
        %product = mul i32 %i, %j
        %matches = icmp eq i32 %product, %n
        br i1 %matches, label %found, label %inner_latch
      inner_latch:
        %next_j = add i32 %j, 1
        %more_j = icmp ult i32 %next_j, 10
        br i1 %more_j, label %inner, label %outer_latch
      outer_latch:
        %next_i = add i32 %i, 1
        %more_i = icmp ult i32 %next_i, 10
        br i1 %more_i, label %outer, label %done
      found:
        %tens = mul i32 %i, 10
        %digits = add i32 %tens, %j
        br label %done
      done:
        %r = phi i32 [ %digits, %found ], [ 0, %outer_latch ]
        ret i32 %r
      })");
  EXPECT_THAT(results_of(module, {7}), ElementsAre(17));
  EXPECT_THAT(results_of(module, {42}), ElementsAre(67));
  EXPECT_THAT(results_of(module, {11}), ElementsAre(0));
}

TEST(TranslateSwitches, CasesWithOneTargetShareARegion) {
  expect_translation(R"(
      define i32 @f(i32 %x) {
      entry:
        switch i32 %x, label %join [ i32 1, label %small
                                     i32 2, label %small
                                     i32 9, label %large ]
      small:
        br label %join
      large:
        br label %join
      join:
        %r = phi i32 [ 10, %small ], [ 20, %large ], [ 0, %entry ]
        ret i32 %r
      })",
                     R"(
      function @f(%x: i32) -> (i32) {
        %r: i32 = switch_on ^join %x [case 1 0, case 2 0, case 9 1] {
          exit ^join i32 10
        } {
          exit ^join i32 20
        } {
          exit ^join i32 0
        }
        ret %r
      })");
}

TEST(TranslateSwitches, AWideSubjectIsComparedWhole) {
  // The cases have the same low word.
  const ir::Module module = translated(R"(
      define i32 @f(i64 %x) {
      entry:
        switch i64 %x, label %other [ i64 5, label %small
                                      i64 u0x100000005, label %large
                                      i64 u0x300000005, label %large ]
      small:
        ret i32 1
      large:
        ret i32 2
      other:
        ret i32 3
      })");
  EXPECT_THAT(results_of(module, {5}), ElementsAre(1));
  EXPECT_THAT(results_of(module, {0x1'0000'0005}), ElementsAre(2));
  EXPECT_THAT(results_of(module, {0x3'0000'0005}), ElementsAre(2));
  EXPECT_THAT(results_of(module, {0x2'0000'0005}), ElementsAre(3));
}

// The cycle can be entered at %triple or at %add. Neither block is copied.
TEST(TranslateIrreducibleCycles, GetOneHeaderThatSwitchesToTheEntry) {
  expect_translation(R"(
      define i32 @f(i1 %skip, i32 %start) {
      entry:
        br i1 %skip, label %add, label %triple
      triple:
        %a = phi i32 [ %start, %entry ], [ %added, %add ]
        %tripled = mul i32 %a, 3
        br label %add
      add:
        %b = phi i32 [ %start, %entry ], [ %tripled, %triple ]
        %added = add i32 %b, 1
        %small = icmp ult i32 %added, 100
        br i1 %small, label %triple, label %done
      done:
        ret i32 %added
      })",
                     R"(
      function @f(%skip: bool, %start: i32) -> (i32) {
        %first_entry: i32 = if_else ^choose %skip {
          exit ^choose i32 1
        } {
          exit ^choose i32 0
        }
        %r: i32 = loop ^cycle %start, %start, %first_entry (%a: i32, %old_b: i32, %entry: i32) {
          %b: i32 = loop ^header %old_b, %entry (%so_far: i32, %target: i32) {
            switch_on ^dispatch %target [case 0 0] {
              %tripled: i32 = mul %a, i32 3
              repeat ^header %tripled, i32 1
            } {
              exit ^header %so_far
            }
            unreachable
          }
          %added: i32 = add %b, i32 1
          %small: bool = ult %added, i32 100
          if_else ^test %small {
            exit ^test
          } {
            exit ^cycle %added
          }
          repeat ^cycle %added, %b, i32 0
        }
        ret %r
      })");
}

/// The three blocks of the next test, as a state machine on the host.
std::uint32_t walk_blocks(std::uint32_t x) {
  char block = x % 2 == 0 ? 'a' : x % 4 == 1 ? 'b' : 'c';
  while (true) {
    if (block == 'a') {
      x += 1;
      block = x % 2 == 0 ? 'b' : 'c';
    } else if (block == 'b') {
      x *= 3;
      block = 'c';
    } else {
      x += 7;
      if (x >= 1000) return x;
      block = x % 4 < 2 ? 'a' : 'b';
    }
  }
}

TEST(TranslateIrreducibleCycles, KeepTheirValuesWhenNested) {
  // Each block is an entry. Without %a, the cycle of %b and %c still has two.
  const ir::Module module = translated(R"(
      define i32 @f(i32 %x) {
      entry:
        %way = and i32 %x, 3
        switch i32 %way, label %a [ i32 1, label %b
                                    i32 3, label %c ]
      a:
        %into_a = phi i32 [ %x, %entry ], [ %from_c, %again ]
        %from_a = add i32 %into_a, 1
        %is_odd = trunc i32 %from_a to i1
        br i1 %is_odd, label %c, label %b
      b:
        %into_b = phi i32 [ %x, %entry ], [ %from_a, %a ], [ %from_c, %again ]
        %from_b = mul i32 %into_b, 3
        br label %c
      c:
        %into_c = phi i32 [ %x, %entry ], [ %from_a, %a ], [ %from_b, %b ]
        %from_c = add i32 %into_c, 7
        %is_small = icmp ult i32 %from_c, 1000
        br i1 %is_small, label %again, label %done
      again:
        %bit = and i32 %from_c, 2
        %is_clear = icmp eq i32 %bit, 0
        br i1 %is_clear, label %a, label %b
      done:
        ret i32 %from_c
      })");
  for (std::uint32_t x = 0; x < 16; ++x) {
    EXPECT_THAT(results_of(module, {x}), ElementsAre(walk_blocks(x))) << x;
  }
}

}  // namespace
}  // namespace kiln::testing
