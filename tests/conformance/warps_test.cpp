// Kernels that take a warp to be 32 threads, as those written for CUDA do.
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "support/backends.hpp"

namespace kiln {
namespace {

using ::testing::ElementsAre;
using testing::throws;

class Warps : public testing::OnEachBackend {
 protected:
  void SetUp() override { KILN_NEEDS(Feature::warps); }
};
KILN_ON_EACH_BACKEND(Warps);

TEST_P(Warps, Are32Threads) {
  EXPECT_EQ(gpu.device().properties().warp_size, 32);
  auto out = gpu.allocate<int>(3);
  gpu.launch(Groups{.size = 64}, [results = out.view()] {
    const int thread = group::index().x;
    int sum = thread;
    for (int step = 16; step > 0; step /= 2) sum += warp::shuffle_down(sum, step);
    if (warp::lane() == 0) results[thread / 32] = sum;
    if (thread == 0) results[2] = warp::size();
  });
  EXPECT_THAT(out.download(), ElementsAre(496, 1520, 32));
}

// --- Widths --------------------------------------------------------------------------------------

/// The thread that each of the four shuffles read.
struct Sources {
  int indexed, up, down, flipped;
  bool operator==(const Sources&) const = default;
};

[[gnu::always_inline]] inline Sources shuffle_each_way(int n, int width) {
  const int thread = group::linear_index();
  return {warp::shuffle(thread, thread - n, width), warp::shuffle_up(thread, n, width),
          warp::shuffle_down(thread, n, width), warp::shuffle_xor(thread, n, width)};
}

/// By the rules of PTX's `shfl.sync`.
Sources expected_sources(int thread, int n, int width) {
  const int first = thread - thread % width;
  const int last = first + width - 1;
  return {first + (thread - n + 32) % width, thread - n >= first ? thread - n : thread,
          thread + n <= last ? thread + n : thread, (thread ^ n) <= last ? thread ^ n : thread};
}

TEST_P(Warps, ShufflesTakeAWidthAtRunTime) {
  constexpr int threads = 64;
  constexpr int steps = 32;
  auto out = gpu.allocate<Sources>(steps * threads);
  for (int width = 1; width <= 32; width *= 2) {
    gpu.launch(Groups{.count = steps, .size = threads}, [width, results = out.view()] {
      results[grid::global_index().x] = shuffle_each_way(grid::index().x, width);
    });
    const std::vector<Sources> found = out.download();
    for (int at = 0; at < steps * threads; ++at) {
      ASSERT_EQ(found[at], expected_sources(at % threads, at / threads, width))
          << "thread " << at % threads << ", step " << at / threads << ", width " << width;
    }
  }
}

// Some of these fit in a narrow subgroup or vector, and some do not.
TEST_P(Warps, ShufflesTakeAConstantWidth) {
  constexpr int threads = 64;
  auto out = gpu.allocate<Sources>(3 * threads);
  gpu.launch(Groups{.size = Index3D{8, 4, 2}}, [results = out.view()] {
    const int thread = group::linear_index();
    results[thread] = shuffle_each_way(3, 2);
    results[threads + thread] = shuffle_each_way(9, 4);
    results[2 * threads + thread] = shuffle_each_way(1, 16);
  });
  const std::vector<Sources> found = out.download();
  for (int thread = 0; thread < threads; ++thread) {
    EXPECT_EQ(found[thread], expected_sources(thread, 3, 2)) << thread;
    EXPECT_EQ(found[threads + thread], expected_sources(thread, 9, 4)) << thread;
    EXPECT_EQ(found[2 * threads + thread], expected_sources(thread, 1, 16)) << thread;
  }
}

TEST_P(Warps, CheckedModeNamesABadWidth) {
  Accelerator checked = context.create_accelerator(GetParam(), {.checked = true});
  auto out = checked.allocate<int>(32);
  for (const int width : {0, -4, 12, 64}) {
    checked.launch(Groups{.size = 32}, [width, results = out.view()] {
      results[warp::lane()] = warp::shuffle_down(warp::lane(), 1, width);
    });
    EXPECT_THAT([&] { checked.synchronize(); },
                throws<KernelFault>("width is " + std::to_string(width),
                                    "a power of two from 1 to 32", "warps_test.cpp"));
  }
}

// --- Warps that part -----------------------------------------------------------------------------

/// Each warp sums rows until there are none left for it, and then returns.
void sum_rows(View<const int> items, int columns, View<int> sums) {
  const int warps = group::size().size() / 32;
  for (int row = group::linear_index() / 32; row < sums.size(); row += warps) {
    int sum = 0;
    for (int x = warp::lane(); x < columns; x += 32) sum += items[row * columns + x];
    for (int mask = 16; mask > 0; mask /= 2) sum += warp::shuffle_xor(sum, mask);
    if (warp::lane() == 31) sums[row] = sum;
  }
}

TEST_P(Warps, EachMayHaveItsOwnCountOfRows) {
  std::vector<int> items(std::size_t{4} * 45);
  std::iota(items.begin(), items.end(), 0);
  auto sums = gpu.allocate<int>(4);
  gpu.launch<sum_rows>(Groups{.size = Index2D{12, 8}}, gpu.upload(items), 45, sums);
  EXPECT_THAT(sums.download(), ElementsAre(990, 3015, 5040, 7065));
}

TEST_P(Warps, AShortLastOneVotesAndShufflesAfterReturns) {
  constexpr int threads = 7 * 11;
  auto votes = gpu.allocate<std::uint64_t>(threads);
  auto firsts = gpu.allocate<int>(threads);
  gpu.launch(Groups{.size = Index2D{7, 11}}, [ballots = votes.view(), sources = firsts.view()] {
    const int thread = group::linear_index();
    if (warp::lane() < 9) return;  // All of a narrow vector, and some of the next.
    ballots[thread] = warp::ballot(thread % 2 == 0);
    sources[thread] = warp::shuffle(thread, 9);
  });
  const std::vector<std::uint64_t> found_votes = votes.download();
  const std::vector<int> found_firsts = firsts.download();
  for (int thread = 0; thread < threads; ++thread) {
    if (thread % 32 < 9) continue;
    EXPECT_EQ(found_votes[thread], thread < 64 ? 0x5555'5400U : 0x1400U) << thread;
    EXPECT_EQ(found_firsts[thread], thread / 32 * 32 + 9) << thread;
  }
}

// --- Folds ---------------------------------------------------------------------------------------

TEST_P(Warps, ASumOfFloatsHasOneOrder) {
  std::vector<float> values(96);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = 1000.0F / (7 * at % 96 + 3);
  auto buffer = gpu.upload(values);
  gpu.launch(Groups{.size = 96}, [items = buffer.view()] {
    float& own = items[group::index().x];
    own = group::reduce(own);
  });
  for (int half = 1; half < 32; half *= 2) {
    for (int at = 0; at < 96; at += 2 * half) values[at] += values[at + half];
  }
  EXPECT_THAT(buffer.download(), ::testing::Each(values[0] + values[32] + values[64]));
}

}  // namespace
}  // namespace kiln
