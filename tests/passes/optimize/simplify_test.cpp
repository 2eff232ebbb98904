// What `clean_up` runs: folding, flattening and the removal of what is dead.
#include "passes/optimize/simplify.hpp"

#include "ir/evaluate.hpp"
#include "ir/interpret.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "passes/optimize/remove_unused_symbols.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

std::string returning(std::string_view type, std::string_view body) {
  return format(
      "function @f(%c: bool, %x: i32, %y: i32, %w: i64, %f: f32, %p: ptr) -> ({}) {{\n{}\n}}", type,
      body);
}

void expect_cleaned(std::string_view type, std::string_view before, std::string_view after) {
  expect_rewrite(clean_up, returning(type, before), returning(type, after));
}

void expect_kept(std::string_view type, std::string_view body) { expect_cleaned(type, body, body); }

TEST(Simplify, FoldsConstantsAndIdentities) {
  expect_cleaned("i32", "%a: i32 = sub i32 3, i32 2\n%b: i32 = mul %a, %x\nret %b", "ret %x");
  expect_cleaned("i32", "%a: i32 = mul %x, i32 8\nret %a", "%a: i32 = shl %x, i32 3\nret %a");
  expect_cleaned("i32", "%a: i32 = shl %x, i32 4\n%b: i32 = bit_and %a, i32 15\nret %b",
                 "ret i32 0");
  expect_cleaned("i32", "%a: i32 = bit_and %x, i32 15\n%b: i32 = sub %x, %a\nret %b",
                 "%b: i32 = bit_and %x, i32 -16\nret %b");
  expect_cleaned("ptr", "%a: i64 = bitcast %p\n%b: ptr = bitcast %a\nret %b", "ret %p");
  expect_cleaned("bool", "%a: bool = slt %x, %y\n%b: bool = bit_xor %a, true\nret %b",
                 "%b: bool = sle %y, %x\nret %b");
  expect_cleaned("f32", "%a: f32 = fdiv %f, f32 4\nret %a", "%a: f32 = fmul %f, f32 0.25\nret %a");
}

TEST(Simplify, LeavesFloatsThatWouldChange) {
  expect_kept("f32", "%a: f32 = fadd %f, f32 0\nret %a");
  expect_kept("f32", "%a: f32 = fmul %f, f32 0\nret %a");
  expect_kept("f32", "%a: f32 = fdiv %f, f32 3\nret %a");
  expect_kept("bool", "%a: bool = flt %f, f32 1\n%b: bool = bit_xor %a, true\nret %b");
}

TEST(Simplify, MakesNoConstantPointerButNull) {
  expect_kept("ptr", "%a: ptr = offset null, i64 8\nret %a");
}

TEST(Simplify, KeepsNoSignedWrapOnlyWhereItStillHolds) {
  expect_cleaned(
      "i32",
      "%a: i32 = add %x, i32 1 [no_signed_wrap]\n%b: i32 = add %a, i32 2 [no_signed_wrap]\nret %b",
      "%b: i32 = add %x, i32 3 [no_signed_wrap]\nret %b");
  expect_cleaned("i32", "%a: i32 = add %x, i32 1\n%b: i32 = add %a, i32 2 [no_signed_wrap]\nret %b",
                 "%b: i32 = add %x, i32 3\nret %b");
  expect_cleaned("i32",
                 "%a: i32 = add %x, i32 0x7fffffff [no_signed_wrap]\n%b: i32 = add %a, i32 1 "
                 "[no_signed_wrap]\nret %b",
                 "%b: i32 = add %x, i32 0x80000000\nret %b");
  expect_cleaned("i32", "%a: i32 = sub %x, i32 0x80000000 [no_signed_wrap]\nret %a",
                 "%a: i32 = add %x, i32 0x80000000\nret %a");
}

TEST(Simplify, SeesThroughWordsThatArePackedAndUnpacked) {
  expect_cleaned("i32, i32", R"(
      %low: i64 = zext %x
      %wide: i64 = zext %y
      %high: i64 = shl %wide, i32 32
      %both: i64 = bit_or %low, %high
      %first: i32 = low_word %both
      %top: i64 = lshr %both, i32 32
      %second: i32 = low_word %top
      ret %first, %second)",
                 "ret %x, %y");
}

TEST(Simplify, DividesByShiftingAndLeavesOtherDivisionsUnsignedIfItCan) {
  expect_cleaned("i32", "%r: i32 = udiv %x, i32 8\nret %r", "%r: i32 = lshr %x, i32 3\nret %r");
  expect_kept("i32", "%r: i32 = sdiv %x, i32 7\nret %r");
  expect_cleaned("i32", "%h: i32 = lshr %x, i32 1\n%r: i32 = srem %h, i32 7\nret %r",
                 "%h: i32 = lshr %x, i32 1\n%r: i32 = urem %h, i32 7\nret %r");
}

TEST(Simplify, SharesValuesOnlyWhereTheyAreVisible) {
  expect_cleaned("i32, i32", "%a: i32 = add %x, %y\n%b: i32 = add %y, %x\nret %a, %b",
                 "%a: i32 = add %x, %y\nret %a, %a");
  expect_kept("i32", R"(
      if_else ^if %c {
        %a: i32 = add %x, %y
        store %p, %a [align 4]
        exit ^if
      } { exit ^if }
      %b: i32 = add %x, %y
      ret %b)");
}

TEST(Simplify, SharesOnlyLoadsThatCannotChange) {
  expect_kept("i32, i32", "%a: i32 = load %p [align 4]\n%b: i32 = load %p [align 4]\nret %a, %b");
  expect_cleaned(
      "i32, i32",
      "%a: i32 = load %p [align 4, read_only]\n%b: i32 = load %p [align 4, read_only]\nret %a, %b",
      "%a: i32 = load %p [align 4, read_only]\nret %a, %a");
}

TEST(Simplify, ReadsConstantsThroughTheirPointers) {
  expect_rewrite(clean_up, R"(
      variable @text constant size 3 align 1 bytes "0a0b0c"
      variable @table constant size 8 align 8 bytes "0200000000000000" pointer 0 @text
      function @f() -> (i32) {
        %table: ptr = address @table
        %text: ptr = load %table [align 8]
        %byte: i32 = load %text [align 1, width 1]
        ret %byte
      })",
                 "function @f() -> (i32) { ret i32 12 }");
}

TEST(Simplify, TakesDecidedBranches) {
  expect_cleaned("i32",
                 "%r: i32 = switch_on ^s i32 5 [case 4 0, case 5 1] { ret %y } { exit ^s %x } { "
                 "ret %y }\nret %r",
                 "ret %x");
  expect_cleaned("i32", "if_else ^if %c { unreachable } { ret %x }\nret %y", "ret %x");
}

TEST(Simplify, TurnsSelectsOfTruthsIntoLogic) {
  const std::string less = "%d: bool = slt %x, %y\n";
  expect_cleaned("bool", less + "%r: bool = select %c, %d, false\nret %r",
                 less + "%r: bool = bit_and %c, %d\nret %r");
  expect_cleaned("bool", less + "%r: bool = select %c, true, %d\nret %r",
                 less + "%r: bool = bit_or %c, %d\nret %r");
  expect_kept("bool", less + "%r: bool = select %c, %d, true\nret %r");
}

TEST(Simplify, TurnsOnlyCheapDiamondsIntoSelects) {
  expect_cleaned(
      "i32",
      "%r: i32 = if_else ^if %c {\n%a: i32 = add %x, %y\nexit ^if %a } { exit ^if %y }\nret %r",
      "%a: i32 = add %x, %y\n%r: i32 = select %c, %a, %y\nret %r");
  expect_cleaned(
      "i32",
      "%r: i32 = block ^b {\nif_else ^if %c { exit ^b %x } { exit ^b %y }\nunreachable }\nret %r",
      "%r: i32 = select %c, %x, %y\nret %r");
  expect_kept("i32",
              "%r: i32 = if_else ^if %c {\n%a: i32 = load %p [align 4]\nexit ^if %a } { exit ^if "
              "%y }\nret %r");
  expect_kept(
      "i32",
      "%r: i32 = if_else ^if %c {\n%a: i32 = sdiv %x, %y\nexit ^if %a } { exit ^if %y }\nret %r");
}

TEST(Simplify, MovesTheOnlyWayOnOutOfABranch) {
  constexpr std::string_view guarded =
      "if_else ^if %c { exit ^if } { ret %x }\n%a: i32 = load %p [align 4]\nret %a";
  expect_cleaned("i32", R"(
      %r: i32 = if_else ^if %c {
        %a: i32 = load %p [align 4]
        exit ^if %a
      } { ret %x }
      ret %r)",
                 guarded);
  expect_cleaned("i32", R"(
      %r: i32 = block ^b {
        if_else ^if %c {
          %a: i32 = load %p [align 4]
          exit ^b %a
        } { ret %x }
        unreachable
      }
      ret %r)",
                 guarded);
}

TEST(Simplify, DropsParametersAndResultsThatAreOneValue) {
  expect_cleaned("i32", R"(
      %r: i32 = loop ^l %x (%same: i32) {
        store %p, %same [align 4]
        if_else ^if %c { exit ^l %same } { repeat ^l %same }
        unreachable
      }
      ret %r)",
                 R"(
      loop ^l {
        store %p, %x [align 4]
        if_else ^if %c { exit ^l } { repeat ^l }
        unreachable
      }
      ret %x)");
}

TEST(RemoveDeadCode, TakesUnusedCallsThatHaveNoEffect) {
  const std::string callees = R"(
    function @pure(%p: ptr) -> (i32) {
      %x: i32 = load %p [align 4]
      ret %x
    }
    function @unknown(%p: ptr)
    function @indirect(%p: ptr) {
      call @unknown %p
      ret
    }
    function @f(%p: ptr) {
      call @indirect %p
  )";
  expect_rewrite(remove_dead_code, callees + "%unused: i32 = call @pure %p\nret }",
                 callees + "ret }");
}

TEST(RemoveDeadCode, RemovesCyclesThroughLoops) {
  expect_rewrite(remove_dead_code, returning("i32", R"(
      %r: i32, %s: i32 = loop ^l %x, %y (%a: i32, %b: i32) {
        %unused: i32 = load %p [align 4]
        %sum: i32 = add %a, %unused
        if_else ^if %c { exit ^l %sum, %b } { repeat ^l %sum, %x }
        unreachable
      }
      ret %s)"),
                 returning("i32", R"(
      %s: i32 = loop ^l %y (%b: i32) {
        if_else ^if %c { exit ^l %b } { repeat ^l %x }
        unreachable
      }
      ret %s)"));
}

TEST(RemoveDeadCode, KeepsEffectsAndTheJumpsThatSkipThem) {
  expect_unchanged(remove_dead_code, returning("i32", R"(
      block ^b {
        if_else ^if %c { exit ^b } { exit ^if }
        %a: i32 = load %p [align 4, volatile]
        %b: i32 = atomic add %p, %x [align 4]
        exit ^b
      }
      ret %x)"));
}

TEST(RemoveUnusedSymbols, KeepsWhatTheRunTimeCountsOn) {
  constexpr std::string_view used = R"(
      variable @arguments arguments size 8 align 8 view 0 @data align 4
      variable @data buffer size 0 align 1
      variable @text constant size 1 align 1 bytes "00"
      variable @table constant size 8 align 8 bytes "0000000000000000" pointer 0 @text
      site #0 "unused" "a.cpp" 1
      site #1 "used" "a.cpp" 2
      function @helper(%p: ptr) { trap #1 }
      entry function @main() {
        %table: ptr = address @table
        call @helper %table
        ret
      })";
  expect_rewrite(
      remove_unused_symbols,
      format("variable @spare local size 4 align 4\nfunction @spare() {{ trap #0 }}{}", used),
      used);
}

}  // namespace
}  // namespace kiln::passes
