#include "passes/lower/control/far_jumps.hpp"
#include <vector>
#include "passes/analysis/jump_forms.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

/// Of each `exit` and `repeat`, in the order of the text.
std::vector<JumpForm> forms_in(const std::string& body) {
  const ir::Module module = ir::parse("entry function @f(%c: bool, %n: i32) {" + body + "}");
  const ir::Function& function = module.functions[module.entry];
  const JumpForms forms(function);
  std::vector<JumpForm> found;
  function.walk([&](const ir::Instruction& jump) {
    if (is_jump(jump.op)) found.push_back(forms.form(jump));
  });
  return found;
}

using enum JumpForm;

TEST(JumpForms, ReachOnlyTheNearestLoop) {
  EXPECT_EQ(forms_in(R"(
    loop ^outer {
      loop ^inner {
        if_else ^a %c { exit ^inner } { exit ^a }
        if_else ^b %c { repeat ^inner } { exit ^b }
        if_else ^c %c { exit ^outer } { exit ^c }
        repeat ^inner
      }
      exit ^outer
    }
    ret)"),
            (std::vector{breaks, falls, continues, falls, far, falls, falls, breaks}));
}

TEST(JumpForms, NeverContinueFromASwitch) {
  EXPECT_EQ(forms_in(R"(
    loop ^l {
      switch_on ^s %n [case 1 0] { repeat ^l } { exit ^s }
      exit ^l
    }
    ret)"),
            (std::vector{far, falls, breaks}));
}

TEST(JumpForms, RunOnPastUnreachable) {
  EXPECT_EQ(forms_in(R"(
    block ^b {
      loop ^l {
        if_else ^if %c { exit ^b } { repeat ^l }
        unreachable
      }
      unreachable
    }
    ret)"),
            (std::vector{breaks, falls}));
}

TEST(ShortenJumps, LeavesTheLoopThatTheSameJumpFollows) {
  expect_rewrite(shorten_jumps, R"(
    function @f(%c: bool) {
      block ^b {
        %r: i32 = loop ^l {
          if_else ^if %c { exit ^b } { exit ^if }
          exit ^l i32 7
        }
        exit ^b
      }
      ret
    })",
                 R"(
    function @f(%c: bool) {
      block ^b {
        %r: i32 = loop ^l {
          if_else ^if %c { exit ^l i32 0 } { exit ^if }
          exit ^l i32 7
        }
        exit ^b
      }
      ret
    })");
}

TEST(ShortenJumps, LeavesAJumpPastWorkOrWithValues) {
  expect_unchanged(shorten_jumps, R"(
    function @f(%c: bool) -> (i32) {
      block ^b {
        loop ^l {
          if_else ^if %c { exit ^b } { exit ^l }
          unreachable
        }
        fence
        exit ^b
      }
      %r: i32 = block ^b2 {
        loop ^l2 {
          if_else ^if2 %c { exit ^b2 i32 1 } { exit ^l2 }
          unreachable
        }
        exit ^b2 i32 2
      }
      ret %r
    })");
}

TEST(WrapJumpTargets, ABlockThatIsLeftEarlyBecomesAWrapper) {
  expect_rewrite(wrap_jump_targets, R"(
    function @f(%c: bool) -> (i32) {
      %r: i32 = block ^b {
        if_else ^if %c { exit ^b i32 1 } { exit ^if }
        exit ^b i32 2
      }
      ret %r
    })",
                 R"(
    function @f(%c: bool) -> (i32) {
      %r: i32 = switch_on ^b i32 0 {
        if_else ^if %c { exit ^b i32 1 } { exit ^if }
        exit ^b i32 2
      }
      ret %r
    })");
}

TEST(WrapJumpTargets, ABranchGoesInsideItsWrapper) {
  expect_rewrite(wrap_jump_targets, R"(
    function @f(%c: bool, %d: bool) {
      if_else ^outer %c {
        if_else ^inner %d { exit ^outer } { exit ^inner }
        fence
        exit ^outer
      } { exit ^outer }
      ret
    })",
                 R"(
    function @f(%c: bool, %d: bool) {
      switch_on ^wrapper i32 0 {
        if_else ^outer %c {
          if_else ^inner %d { exit ^wrapper } { exit ^inner }
          fence
          exit ^wrapper
        } { exit ^wrapper }
        unreachable
      }
      ret
    })");
}

TEST(RelayFarJumps, CarriesAFlagAndTheValuesFromInside) {
  expect_rewrite(relay_far_jumps, R"(
    function @f(%c: bool, %n: i32) -> (i32, i32) {
      %a: i32, %b: i32 = loop ^outer {
        loop ^inner {
          %twice: i32 = add %n, %n
          if_else ^if %c { exit ^outer %twice, %n } { exit ^if }
          exit ^inner
        }
        repeat ^outer
      }
      ret %a, %b
    })",
                 R"(
    function @f(%c: bool, %n: i32) -> (i32, i32) {
      %a: i32, %b: i32 = loop ^outer {
        %leaves: bool, %carried: i32 = loop ^inner {
          %twice: i32 = add %n, %n
          if_else ^if %c { exit ^inner true, %twice } { exit ^if }
          exit ^inner false, i32 0
        }
        if_else ^test %leaves { exit ^outer %carried, %n } { exit ^test }
        repeat ^outer
      }
      ret %a, %b
    })");
}

TEST(RelayFarJumps, TheLastWayOutNeedsNoFlag) {
  expect_rewrite(relay_far_jumps, R"(
    function @f(%c: bool) {
      loop ^outer {
        loop ^inner {
          if_else ^if %c { repeat ^outer } { exit ^if }
          exit ^outer
        }
        unreachable
      }
      ret
    })",
                 R"(
    function @f(%c: bool) {
      loop ^outer {
        %leaves: bool = loop ^inner {
          if_else ^if %c { exit ^inner false } { exit ^if }
          exit ^inner true
        }
        if_else ^test %leaves { exit ^outer } { exit ^test }
        repeat ^outer
      }
      ret
    })");
}

TEST(RelayFarJumps, TakesAReturnIfThereIsABarrier) {
  expect_rewrite(relay_far_jumps, R"(
    entry function @k(%c: bool) {
      loop ^l {
        if_else ^if %c { ret } { exit ^if }
        exit ^l
      }
      barrier
      ret
    })",
                 R"(
    entry function @k(%c: bool) {
      %returns: bool = loop ^l {
        if_else ^if %c { exit ^l true } { exit ^if }
        exit ^l false
      }
      if_else ^test %returns { ret } { exit ^test }
      barrier
      ret
    })");
}

TEST(LowerFarJumps, LeavesBreakContinueAndReturn) {
  expect_unchanged(lower_far_jumps, R"(
    function @f(%c: bool) {
      loop ^l {
        if_else ^a %c { ret } { exit ^a }
        if_else ^b %c { repeat ^l } { exit ^b }
        if_else ^c %c { exit ^l } { exit ^c }
        repeat ^l
      }
      ret
    })");
}

}  // namespace
}  // namespace kiln::passes
