#include "backends/wasm/address_space.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace kiln::wasm {
namespace {

constexpr std::uint32_t start = 0x1'0000;
constexpr std::uint32_t end = 0xFFFF'0000;

TEST(AddressSpace, PrefersTheSmallestGapThatFits) {
  AddressSpace space(start, end);
  const auto large = space.allocate(1024);
  EXPECT_EQ(space.allocate(1), start + 1024);
  const auto small = space.allocate(300);
  EXPECT_EQ(space.allocate(1), start + 1792);
  space.release(large.value_or(0), 1024);
  space.release(small.value_or(0), 300);
  EXPECT_EQ(space.allocate(512), small);
  EXPECT_EQ(space.allocate(512), large);
}

TEST(AddressSpace, RefusesWhatDoesNotFitAndLosesNothing) {
  AddressSpace space(start, end);
  EXPECT_EQ(space.allocate(end - start + 1), std::nullopt);
  EXPECT_EQ(space.allocate((1ULL << 32) + 1), std::nullopt);
  EXPECT_EQ(space.allocate(end - start), start);
  EXPECT_EQ(space.allocate(1), std::nullopt);
}

TEST(AddressSpace, RangesNeverOverlapAndAllJoinAgain) {
  AddressSpace space(start, end);
  std::map<std::uint32_t, std::uint32_t> live;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed,cert-*): it must repeat
  for (int step = 0; step < 5000; ++step) {
    const std::uint32_t bytes = 1 + random() % (2U << random() % 28);
    if (const auto place = space.allocate(bytes)) {
      const auto after = live.lower_bound(*place);
      ASSERT_LE(*place + std::uint64_t{bytes}, after == live.end() ? end : after->first);
      if (after != live.begin())
        ASSERT_LE(std::prev(after)->first + std::prev(after)->second, *place);
      live[*place] = bytes;
    }
    if (const auto victim = live.lower_bound(random()); victim != live.end()) {
      space.release(victim->first, victim->second);
      live.erase(victim);
    }
  }
  for (const auto& [place, bytes] : live) space.release(place, bytes);
  EXPECT_EQ(space.largest_free(), end - start);
}

}  // namespace
}  // namespace kiln::wasm
