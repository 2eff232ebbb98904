#include "runtime/kernels/steady_watch.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace kiln::runtime {
namespace {

using Known = std::map<std::uint32_t, std::uint64_t>;  ///< By the wish's place.

constexpr std::int64_t many_threads = 1 << 20;

/// A watch of two integers, whose variants are ready as soon as they are asked for.
class SteadyWatches : public ::testing::Test {
 protected:
  /// What the variant that the launch gets knows.
  Known launch(std::optional<std::uint64_t> a, std::optional<std::uint64_t> b,
               std::int64_t threads = many_threads) {
    const auto [variant, request] = watch.observe({a, b}, threads);
    if (request) {
      Known& known = asked.emplace_back();
      for (const auto& [wish, value] : request->values) known[wish.place] = value;
      // The watch only hands the pointer back.
      if (delivers) watch.deliver(request->number, reinterpret_cast<Variant*>(&known));
    }
    return variant != nullptr ? *reinterpret_cast<Known*>(variant) : Known{};
  }

  const std::vector<targets::Wish> wishes{{.place = 0}, {.place = 1}};
  SteadyWatch watch{wishes, {.most_variants = 16, .is_eager = false}};
  std::deque<Known> asked;
  bool delivers = true;
};

TEST_F(SteadyWatches, AskAfterTwoLargeLaunches) {
  launch(5, 6);
  EXPECT_TRUE(asked.empty());
  EXPECT_EQ(launch(5, 6), Known{});
  EXPECT_EQ(launch(5, 6), (Known{{0, 5}, {1, 6}}));
  EXPECT_EQ(launch(5, 7), Known{});
  EXPECT_EQ(launch(5, std::nullopt), Known{});
}

TEST_F(SteadyWatches, WaitLongerForSmallLaunches) {
  for (int count = 0; count < 15; ++count) launch(5, 6, 100);
  EXPECT_TRUE(asked.empty());
  launch(5, 6, 100);
  EXPECT_EQ(asked.size(), 1);
}

TEST_F(SteadyWatches, LeaveOutAValueThatKeepsChanging) {
  for (std::uint64_t step = 0; step < 1000; ++step) launch(5, step);
  EXPECT_EQ(asked, (std::deque<Known>{{{0, 5}}}));
  EXPECT_EQ(launch(5, 1000), (Known{{0, 5}}));
}

TEST_F(SteadyWatches, SpendLittleOnAValueThatChangesEveryFewLaunches) {
  for (std::uint64_t step = 0; step < 1000; ++step) launch(5, step / 3);
  EXPECT_LE(asked.size(), 2);
  EXPECT_EQ(launch(5, 1000), (Known{{0, 5}}));
}

TEST_F(SteadyWatches, ServeValuesThatTakeTurns) {
  for (std::uint64_t step = 0; step < 1000; ++step) launch(step % 3, 10 + step % 3);
  EXPECT_EQ(asked.size(), 3);
  for (std::uint64_t turn = 0; turn < 3; ++turn) {
    EXPECT_EQ(launch(turn, 10 + turn), (Known{{0, turn}, {1, 10 + turn}}));
  }
}

TEST_F(SteadyWatches, AskForOnlySoManyVariants) {
  for (std::uint64_t step = 0; step < 40'000; ++step) launch(step / 1000, std::nullopt);
  EXPECT_EQ(asked.size(), 16);
}

TEST_F(SteadyWatches, AskForNothingWhileOneIsBeingCompiled) {
  delivers = false;
  for (std::uint64_t step = 0; step < 1000; ++step) EXPECT_EQ(launch(step / 100, 6), Known{});
  EXPECT_EQ(asked.size(), 1);
}

}  // namespace
}  // namespace kiln::runtime
