#include "backends/cpu/pacer.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <thread>
#include <vector>

namespace kiln::cpu {
namespace {

constexpr std::int64_t step = 16;

TEST(Pacer, RunsEachIndexOnceInWholeSteps) {
  for (const std::int64_t grain : {1, 1 << 20}) {
    Pacer pacer(grain, step);
    for (const std::int64_t count : {0, 1, 16, 17, 1000, 100'003, 40}) {
      std::vector<int> visits(static_cast<std::size_t>(count));
      pacer.run(count, [&](std::int64_t begin, std::int64_t end) {
        EXPECT_EQ(begin % step, 0);
        EXPECT_LT(begin, end);
        for (std::int64_t index = begin; index < end; ++index) ++visits[index];
      });
      EXPECT_THAT(visits, ::testing::Each(1));
    }
  }
}

TEST(Pacer, StartsASmallLaunchOnTheCallingThread) {
  std::thread::id first_thread;
  Pacer(1 << 20, step).run(1000, [&](std::int64_t begin, std::int64_t /*end*/) {
    if (begin == 0) first_thread = std::this_thread::get_id();
  });
  EXPECT_EQ(first_thread, std::this_thread::get_id());
}

TEST(Pacer, SharesASmallLaunchThatTurnsOutSlow) {
  if (runtime::thread_count() == 1) GTEST_SKIP() << "there is one core";
  std::atomic<bool> has_help = false;
  const std::thread::id caller = std::this_thread::get_id();
  Pacer(1 << 20, step).run(1000, [&](std::int64_t begin, std::int64_t end) {
    if (begin == 0) return std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ASSERT_LT(end - begin, 500);
    if (std::this_thread::get_id() != caller) has_help = true;
    while (!has_help) std::this_thread::yield();
  });
  EXPECT_TRUE(has_help);
}

}  // namespace
}  // namespace kiln::cpu
