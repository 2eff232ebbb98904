#include "runtime/regions/copy_plan.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

namespace kiln::runtime {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

std::vector<Runs> plan(const StridedCopy& copy) {
  std::vector<Runs> calls;
  for_each_runs(copy, [&](std::size_t, std::size_t, const Runs& runs) { calls.push_back(runs); });
  return calls;
}

TEST(CopyPlan, MakesOneRunOfDenseArraysInEitherLayout) {
  EXPECT_THAT(plan({{2, 3, 4}, 4, {1, 2, 6}, {1, 2, 6}}), ElementsAre(FieldsAre(96, 1, 96, 96)));
  EXPECT_THAT(plan({{2, 3, 4}, 4, {12, 4, 1}, {12, 4, 1}}), ElementsAre(FieldsAre(96, 1, 96, 96)));
}

TEST(CopyPlan, MakesOneCallOfARectangleOrAColumn) {
  EXPECT_THAT(plan({{5, 3, 1}, 2, {1, 8, 0}, {1, 5, 0}}), ElementsAre(FieldsAre(10, 3, 16, 10)));
  EXPECT_THAT(plan({{1, 3, 1}, 2, {1, 8, 0}, {0, 1, 0}}), ElementsAre(FieldsAre(2, 3, 16, 2)));
}

TEST(CopyPlan, GivesTheQueueTheLongestLoop) {
  EXPECT_THAT(plan({{2, 100, 1}, 1, {1, 2, 0}, {100, 1, 0}}),
              ElementsAre(FieldsAre(1, 100, 2, 1), FieldsAre(1, 100, 2, 1)));
}

}  // namespace
}  // namespace kiln::runtime
