// The passes that uncover constants: specialisation, inlining and unrolling.
#include <algorithm>

#include "passes/optimize/inline_calls.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/specialize.hpp"
#include "passes/optimize/unroll_loops.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

/// Two views in different buffers, then an int that is known to be 7 beside one that is not.
void specialize_and_optimize(ir::Module& module) {
  testing::run_passes(specialize, module,
                      Specialization{.arguments_size = 88,
                                     .known = {{16, std::string("\7\0\0\0", 4)}},
                                     .views = {{0, 0, 16}, {8, 1, 4}}});
  testing::run_passes(optimize, module);
}

void expect_specialized(std::string_view before, std::string_view after) {
  expect_rewrite(specialize_and_optimize,
                 format("variable @arguments arguments size 24 align 8\n{}", before),
                 format(R"(variable @arguments arguments size 88 align 8 known 16 "07000000" )"
                        "view 0 @buffer0 align 16 view 8 @buffer1 align 4\n"
                        "variable @buffer0 buffer size 0 align 1\n"
                        "variable @buffer1 buffer size 0 align 1\n{}",
                        after));
}

TEST(Specialize, RecoversAKnownIntFromAWiderLoad) {
  expect_specialized(R"(
      entry function @main() -> (i32, i64) {
        %arguments: ptr = address @arguments
        %at: ptr = offset %arguments, i64 16
        %both: i64 = load %at [align 8]
        %known: i32 = low_word %both
        %other: i64 = lshr %both, i32 32
        ret %known, %other
      })",
                     R"(
      entry function @main() -> (i32, i64) {
        %arguments: ptr = address @arguments
        %at: ptr = offset %arguments, i64 16
        %both: i64 = load %at [align 8]
        %other: i64 = lshr %both, i32 32
        ret i32 7, %other
      })");
}

TEST(Specialize, FindsViewsBehindACallAndALoop) {
  expect_specialized(R"(
      noinline function @clear_all(%views: ptr) {
        loop ^l i64 0 (%at: i64) {
          %view: ptr = offset %views, %at
          %handle: i64 = load %view [align 8]
          %data: ptr = bitcast %handle
          store %data, i32 0 [align 4]
          %next: i64 = add %at, i64 8
          %done: bool = eq %next, i64 16
          if_else ^if %done { ret } { repeat ^l %next }
          unreachable
        }
        unreachable
      }
      entry function @main() {
        %arguments: ptr = address @arguments
        call @clear_all %arguments
        ret
      })",
                     R"(
      entry function @main() {
        %arguments: ptr = address @arguments
        %handle0: i64 = load %arguments [align 8]
        %pointer0: ptr = bitcast %handle0
        %data0: ptr = within @buffer0 %pointer0 [align 16]
        store %data0, i32 0 [align 4]
        %second: ptr = offset %arguments, i64 8
        %handle1: i64 = load %second [align 8]
        %pointer1: ptr = bitcast %handle1
        %data1: ptr = within @buffer1 %pointer1 [align 4]
        store %data1, i32 0 [align 4]
        ret
      })");
}

TEST(Specialize, LeavesAViewThatIsPickedAtRunTime) {
  constexpr std::string_view kernel = R"(
      entry function @main(%at: i64) -> (ptr) {
        %arguments: ptr = address @arguments
        %view: ptr = offset %arguments, %at
        %data: ptr = load %view [align 8]
        ret %data
      })";
  expect_specialized(kernel, kernel);
}

std::string caller_of(std::string_view prefix) {
  return format(R"(
      {}function @twice(%x: i32) -> (i32) {{
        %r: i32 = add %x, %x
        ret %r
      }}
      entry function @main(%x: i32) -> (i32) {{
        %a: i32 = call @twice %x
        %b: i32 = call @twice %a
        ret %b
      }})",
                prefix);
}

TEST(InlineCalls, InlinesSmallFunctions) {
  expect_rewrite(optimize, caller_of(""), R"(
      entry function @main(%x: i32) -> (i32) {
        %a: i32 = add %x, %x
        %b: i32 = add %a, %a
        ret %b
      })");
}

TEST(InlineCalls, HonoursNoinline) { expect_unchanged(inline_calls, caller_of("noinline ")); }

TEST(InlineCalls, TakesLargerFunctionsToFreeALocal) {
  const auto calls_left = [](std::string_view space) {
    std::string text =
        format("variable @v {} size 4 align 4\nfunction @large(%p: ptr) {{\n", space);
    for (int line = 0; line < 1000; ++line) text += "store %p, i32 0 [align 4]\n";
    text +=
        "ret\n}\nentry function @main() {\n%v: ptr = address @v\ncall @large %v\ncall @large "
        "%v\nret\n}";
    return testing::text_after(inline_calls, text).find("call") != std::string::npos;
  };
  EXPECT_FALSE(calls_left("local"));
  EXPECT_TRUE(calls_left("shared"));
}

TEST(InlineCalls, BoundsGrowth) {
  constexpr int levels = 40;  // Each calls the one before twice.
  std::string text = "function @f0(%p: ptr) {\nstore %p, i32 0 [align 4]\nret\n}\n";
  for (int level = 1; level <= levels; ++level) {
    text += format("{0}function @f{1}(%p: ptr) {{\ncall @f{2} %p\ncall @f{2} %p\nret\n}}\n",
                   level == levels ? "entry " : "", level, level - 1);
  }
  EXPECT_LT(std::ranges::count(testing::text_after(optimize, text), '\n'), 8000);
}

std::string counted_loop(std::string_view limit, std::string_view attributes = "") {
  return format(R"(
      function @f(%p: ptr, %n: i32) {{
        loop ^l i32 0 {} (%i: i32) {{
          %done: bool = sle {}, %i
          if_else ^if %done {{ exit ^l }} {{ exit ^if }}
          store %p, %i [align 4, volatile]
          %next: i32 = add %i, i32 1
          repeat ^l %next
        }}
        ret
      }})",
                attributes, limit);
}

TEST(UnrollLoops, UnrollsAShortCountedLoop) {
  expect_rewrite(optimize, counted_loop("i32 2"), R"(
      function @f(%p: ptr, %n: i32) {
        store %p, i32 0 [align 4, volatile]
        store %p, i32 1 [align 4, volatile]
        ret
      })");
}

TEST(UnrollLoops, LeavesOtherLoops) {
  expect_unchanged(unroll_loops, counted_loop("%n"));
  expect_unchanged(unroll_loops, counted_loop("i32 1000"));
  expect_unchanged(unroll_loops, counted_loop("i32 2", "[keep_rolled]"));
}

TEST(UnrollOnRequest, TakesJustTheLoopsThatAsk) {
  EXPECT_EQ(
      testing::text_after(unroll_on_request, counted_loop("i32 1000", "[unroll]")).find("loop"),
      std::string::npos);
  expect_unchanged(unroll_on_request, counted_loop("%n", "[unroll]"));
  expect_unchanged(unroll_on_request, counted_loop("i32 2"));
}

TEST(UnrollLoops, GivesEachIterationButTheLastABlock) {
  expect_rewrite(unroll_loops, R"(
    function @f() {
      loop ^l true (%again: bool) {
        fence
        if_else ^if %again { repeat ^l false } { exit ^l }
        unreachable
      }
      ret
    })",
                 R"(
    function @f() {
      block ^l {
        %again: bool = block ^first {
          fence
          if_else ^if true { exit ^first false } { exit ^l }
          unreachable
        }
        fence
        if_else ^if2 %again { unreachable } { exit ^l }
        unreachable
      }
      ret
    })");
}

TEST(UnrollLoops, TakesMoreWorkIfAsked) {
  constexpr int iterations = 20;
  std::string body;
  for (int count = 0; count < 30; ++count) body += "fence\n";
  const std::string rolled = format(R"(
    entry function @f() {{
      loop ^l i32 1 (%i: i32) {{
        {}
        %more: bool = ult %i, i32 {}
        %next: i32 = add %i, i32 1
        if_else ^if %more {{ repeat ^l %next }} {{ exit ^l }}
        unreachable
      }}
      ret
    }})",
                                    body, iterations);
  std::string unrolled = "entry function @f() {\n";
  for (int count = 0; count < iterations; ++count) unrolled += body;
  expect_unchanged(unroll_loops, rolled);
  expect_rewrite(testing::cleaned_after(unroll_larger_loops), rolled, unrolled + "ret }");
}

TEST(InlineCalls, MakesEachReturnAnExitFromABlock) {
  expect_rewrite(inline_calls, R"(
    function @pick(%c: bool) -> (i32) {
      if_else ^if %c { ret i32 1 } { exit ^if }
      ret i32 2
    }
    entry function @k(%c: bool) -> (i32) {
      %r: i32 = call @pick %c
      ret %r
    })",
                 R"(
    function @pick(%c: bool) -> (i32) {
      if_else ^if %c { ret i32 1 } { exit ^if }
      ret i32 2
    }
    entry function @k(%c: bool) -> (i32) {
      %r: i32 = block ^pick {
        if_else ^if %c { exit ^pick i32 1 } { exit ^if }
        exit ^pick i32 2
      }
      ret %r
    })");
}

}  // namespace
}  // namespace kiln::passes
