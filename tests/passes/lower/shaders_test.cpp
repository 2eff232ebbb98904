// The passes that shaders need, by the text before and after them.
#include "ir/interpret.hpp"
#include "passes/lower/cooperation/uniform_barriers.hpp"
#include "passes/lower/grid/folded_grid.hpp"
#include "passes/lower/memory/barrier_spaces.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/tagged_pointers.hpp"
#include "passes/lower/memory/wide_atomics.hpp"
#include "passes/lower/memory/words.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/workarounds/final_repeats.hpp"
#include "passes/workarounds/loop_budget.hpp"
#include "passes/workarounds/loop_chains.hpp"
#include "passes/workarounds/opaque_constants.hpp"
#include "passes/workarounds/shallow_nesting.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/random_ir.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

void to_words(ir::Module& module) {
  lower_to_words(module);
  testing::run_passes(clean_up, module);
}

TEST(Words, AnIndexIsNotShiftedThereAndBack) {
  expect_rewrite(to_words, R"(
    variable @tile shared size 64 align 4
    function @f(%i: i32) -> (f32) {
      %tile: ptr = address @tile [shared]
      %wide: i64 = sext %i
      %bytes: i64 = shl %wide, i32 2
      %element: ptr = offset %tile, %bytes
      %next: ptr = offset %element, i64 4
      %x: f32 = load %next [align 4, shared]
      ret %x
    })",
                 R"(
    variable @tile shared size 64 align 4
    function @f(%i: i32) -> (f32) {
      %tile: ptr = address @tile [shared]
      %index: i32 = add %i, i32 1
      %word: ptr = word %tile, %index
      %bits: i32 = load %word [align 4, shared]
      %x: f32 = bitcast %bits
      ret %x
    })");
}

TEST(Words, AByteThatOthersSeeIsStoredWithAtomics) {
  expect_rewrite(to_words, R"(
    variable @tile shared size 7 align 1
    function @f() {
      %tile: ptr = address @tile [shared]
      %byte: ptr = offset %tile, i64 5
      store %byte, i32 515 [align 1, width 1, shared]
      ret
    })",
                 R"(
    variable @tile shared size 8 align 4
    function @f() {
      %tile: ptr = address @tile [shared]
      %word: ptr = word %tile, i32 1
      %a: i32 = atomic bit_and %word, i32 -64513 [align 4, shared]
      %b: i32 = atomic bit_or %word, i32 768 [align 4, shared]
      ret
    })");
}

bool mixes_buffers(const std::string& use) {
  ir::Module module = ir::parse(R"(
    variable @arguments arguments size 16 align 8
    variable @a buffer size 0 align 4
    variable @b buffer size 0 align 4
    entry function @k() {
      %arguments: ptr = address @arguments
      %first: ptr, %second: ptr = load %arguments [align 8]
      %a: ptr = within @a %first [align 4]
      %b: ptr = within @b %second [align 4]
      %end: ptr = offset %a, i64 8
      )" + use + "\nret }");
  return lower_to_flat_addresses(module, 16).mixes_buffers;
}

TEST(FlatAddresses, BuffersNeedRoomsOfTheirOwnOnlyIfTheKernelCanTell) {
  EXPECT_FALSE(mixes_buffers("%x: i32 = load %a [align 4]\n store %b, %x [align 4]"));
  EXPECT_FALSE(mixes_buffers("%less: bool = ult %a, %end"));
  EXPECT_TRUE(mixes_buffers("%less: bool = ult %a, %b"));
  EXPECT_TRUE(mixes_buffers("%x: i64 = bitcast %a\n %y: i64 = bitcast %b"));
  EXPECT_TRUE(mixes_buffers("%x: i32 = load %first [align 4]"));
}

TEST(FoldedGrid, HasAllTheGroupsAndFewMore) {
  using Groups = std::array<std::uint32_t, 3>;
  EXPECT_EQ(folded({65'535, 7, 3}), (Groups{65'535, 7, 3}));
  EXPECT_EQ(folded({65'537, 7, 3}), (Groups{32'769, 7, 6}));
  EXPECT_EQ(folded({INT32_MAX, 1, 1}), (Groups{65'535, 1, 32'769}));
}

TEST(WideAtomics, OneWhoseResultIsUsedStays) {
  expect_unchanged(split_wide_atomics, R"(
    function @f(%p: ptr) -> (i64) {
      %old: i64 = atomic add %p, i64 1 [align 8]
      %least: i64 = atomic umin %p, i64 1 [align 8]
      ret %old
    })");
}

TEST(AwkwardConstants, AreMixedWithAWordOfTheArguments) {
  expect_rewrite([](ir::Module& module) { hide_awkward_constants(module, 8); }, R"(
    variable @arguments arguments size 16 align 8
    entry function @k() {
      %x: i32 = thread_index x
      %fine: i32 = shl %x, i32 31
      %far: i32 = shl %x, i32 32
      ret
    })",
                 R"(
    variable @arguments arguments size 16 align 8
    entry function @k() {
      %arguments: ptr = address @arguments [arguments]
      %word: ptr = word %arguments, i32 2
      %zero: i32 = load %word [align 4, arguments]
      %x: i32 = thread_index x
      %fine: i32 = shl %x, i32 31
      %count: i32 = bit_or %zero, i32 32
      %far: i32 = shl %x, %count
      ret
    })");
}

TEST(NarrowBarriers, OnlyOneBetweenAccessesToAWrittenBufferOrdersBuffers) {
  const auto kernel = [](const std::string& space) {
    return R"(
      variable @in buffer size 0 align 4
      variable @out buffer size 0 align 4
      entry function @k() {
        %in: ptr = address @in [buffer]
        %out: ptr = address @out [buffer]
        %x: i32 = load %in [align 4, buffer]
        barrier )" +
           space + R"(
        store %out, %x [align 4, buffer]
        barrier
        %y: i32 = load %out [align 4, buffer]
        barrier )" +
           space + R"(
        %z: i32 = load %in [align 4, buffer]
        ret
      })";
  };
  expect_rewrite(narrow_barriers, kernel(""), kernel("[shared]"));
}

TEST(NarrowBarriers, OneInEachIterationOfALoopIsEnough) {
  const auto kernel = [](const std::string& space) {
    return R"(
      variable @out buffer size 0 align 4
      entry function @k() {
        %out: ptr = address @out [buffer]
        loop ^iteration {
          barrier
          barrier )" +
           space + R"(
          %old: i32 = load %out [align 4, buffer]
          %again: bool = ne %old, i32 0
          if_else ^stores %again { store %out, i32 1 [align 4, buffer]
            exit ^stores } { exit ^stores }
          barrier
          store %out, %old [align 4, buffer]
          repeat ^iteration
        }
        ret
      })";
  };
  expect_rewrite(narrow_barriers, kernel(""), kernel("[shared]"));
}

TEST(VisiblyUniformBarriers, OnlyALoadThatDecidesIsVouchedFor) {
  const auto kernel = [](const std::string& count) {
    return R"(
      variable @cell shared size 4 align 4
      entry function @k() {
        %cell: ptr = address @cell
        barrier
        %other: i32 = load %cell [align 4]
        )" +
           count + R"(
        barrier
        %goes_on: bool = ne %count, i32 0
        if_else ^more %goes_on { barrier
          exit ^more } { exit ^more }
        store %cell, %other [align 4]
        ret
      })";
  };
  expect_rewrite(make_barriers_visibly_uniform, kernel("%count: i32 = load %cell [align 4]"),
                 kernel("%seen: i32 = load %cell [align 4]\n %count: i32 = group_uniform %seen"));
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
    limit_nesting(
        after,
        {.deepest = 2, .deepest_in_segment = 1 + static_cast<int>(seed % 3), .has_words = false});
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
