#include "passes/analysis/uniformity.hpp"

#include <gtest/gtest.h>

#include "ir/text.hpp"
#include "support/format.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using enum Reach;
using Reaches = std::vector<Reach>;

/// Of each barrier in the body, where %same is uniform and %differs is not.
Reaches reaches(std::string_view body) {
  const Module module = parse(format(R"(
    variable @arguments arguments size 8 align 8
    variable @tile shared size 8 align 4
    variable @own local size 8 align 4
    entry function @k() {{
      %arguments: ptr = address @arguments
      %tile: ptr = address @tile
      %n: i32 = load %arguments [align 4]
      %t: i32 = thread_index x
      %same: bool = ult %n, i32 4
      %differs: bool = ult %t, i32 4
      {}
      ret
    }})",
                                     body));
  const Uniformity uniformity(module);
  Reaches found;
  module.functions[module.entry].walk([&](const Instruction& instruction) {
    if (instruction.op == Op::barrier) found.push_back(uniformity.reach(instruction.id));
  });
  return found;
}

/// Of a last barrier, under a test of the %x that `code` defines.
Reach under_test_of_x(std::string_view code) {
  return reaches(format(R"({}
      %c: bool = eq %x, i32 0
      if_else ^test %c {{ barrier
        exit ^test }} {{ exit ^test }}
      warp_barrier)",
                        code))
      .back();
}

TEST(Uniformity, ThreadsPartAtAVaryingBranchAndMeetAfterIt) {
  EXPECT_EQ(reaches(R"(
    if_else ^a %same { barrier
      exit ^a } { exit ^a }
    if_else ^b %differs { barrier
      exit ^b } { exit ^b }
    barrier)"),
            (Reaches{all, some, all}));
}

TEST(Uniformity, ThreadsThatLeaveForGoodLeaveTheRestTogether) {
  EXPECT_EQ(reaches("if_else ^a %same { ret } { exit ^a }\n barrier"), Reaches{all});
  EXPECT_EQ(reaches("if_else ^a %differs { ret } { exit ^a }\n barrier"), Reaches{remaining});
  EXPECT_EQ(reaches("if_else ^a %differs { barrier\n exit ^a } { exit ^a }"), Reaches{remaining});
}

TEST(Uniformity, AJumpPartsThreadsUntilItsTargetEnds) {
  EXPECT_EQ(reaches(R"(
    block ^outer {
      barrier
      block ^inner {
        if_else ^a %differs { exit ^outer } { exit ^a }
        exit ^inner
      }
      barrier
      exit ^outer
    }
    barrier)"),
            (Reaches{all, some, all}));
}

TEST(Uniformity, ALoopKeepsThreadsTogetherIfItsExitDoes) {
  const auto up_to = [](std::string_view limit) {
    return reaches(format(R"(
      loop ^l i32 0 (%i: i32) {{
        barrier
        %next: i32 = add %i, i32 1
        %more: bool = ult %next, {}
        if_else ^a %more {{ repeat ^l %next }} {{ exit ^l }}
      unreachable }}
      barrier)",
                          limit));
  };
  EXPECT_EQ(up_to("%n"), (Reaches{all, all}));
  EXPECT_EQ(up_to("%t"), (Reaches{some, all}));
}

TEST(Uniformity, AResultVariesWithTheWayTaken) {
  EXPECT_EQ(under_test_of_x("%x: i32 = if_else ^a %same { exit ^a %n } { exit ^a i32 1 }"), all);
  EXPECT_EQ(under_test_of_x("%x: i32 = if_else ^a %differs { exit ^a %n } { exit ^a i32 1 }"),
            some);
}

TEST(Uniformity, ALoadVariesUnlessNothingCanWriteMeanwhile) {
  EXPECT_EQ(under_test_of_x("barrier\n %x: i32 = load %tile [align 4]\n barrier"), all);
  EXPECT_EQ(under_test_of_x("barrier\n %x: i32 = load %tile [align 4]"), some);
  EXPECT_EQ(under_test_of_x(R"(barrier
    %x: i32 = load %tile [align 4]
    store %tile, %t [align 4]
    barrier)"),
            some);
  EXPECT_EQ(under_test_of_x(R"(%own: ptr = address @own
    barrier
    %x: i32 = load %own [align 4]
    barrier)"),
            some);
}

}  // namespace
}  // namespace kiln::passes
