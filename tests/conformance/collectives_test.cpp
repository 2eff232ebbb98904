// Reductions and scans over warps and groups, and the warp's barrier.
#include <algorithm>
#include <cstdint>
#include <ostream>
#include <vector>

#include "support/backends.hpp"

namespace kiln {
namespace {

/// The threads from `first` up to `end`. A fold in any but the right order comes out broken.
struct Span {
  std::int16_t first, end;

  Span(int from, int to) : first(from), end(to) {}
  bool operator==(const Span&) const = default;
  friend Span operator+(Span left, Span right) {
    return left.end == right.first ? Span(left.first, right.end) : Span(-9, -8);
  }
};

std::ostream& operator<<(std::ostream& out, Span span) {
  return out << span.first << " to " << span.end;
}

/// In a loop, since each call's shared memory must be fit for use again.
void fold_spans(View<Span> results, int rounds) {
  const int thread = group::linear_index();
  const int warp_start = thread - warp::lane();
  for (int round = 0; round < rounds; ++round) {
    const Span own(round + thread, round + thread + 1);
    const auto out = results.subview(6 * (round * group::size().size() + thread), 6);
    out[0] = warp::inclusive_scan(own);
    out[1] = warp::exclusive_scan(own, {-1, round + warp_start});
    out[2] = warp::reduce(own);
    out[3] = group::inclusive_scan(own);
    out[4] = group::exclusive_scan(own, {-1, round});
    out[5] = group::reduce(own);
  }
}

void expect_folds(Accelerator& gpu, Index2D size) {
  constexpr int rounds = 2;
  const int threads = size.x * size.y;
  const int lanes = gpu.device().properties().warp_size;
  std::vector<Span> expected;
  for (int round = 0; round < rounds; ++round) {
    for (int thread = 0; thread < threads; ++thread) {
      const int at = round + thread;
      const int start = at - thread % lanes;
      const int end = round + threads;
      expected.insert(expected.end(), {{start, at + 1},
                                       {-1, at},
                                       {start, std::min(start + lanes, end)},
                                       {round, at + 1},
                                       {-1, at},
                                       {round, end}});
    }
  }
  auto results = gpu.allocate<Span>(expected.size());
  gpu.launch<fold_spans>(Groups{.size = size}, results, rounds);
  EXPECT_EQ(results.download(), expected) << "in a group of " << threads;
}

class Collectives : public testing::OnEachBackend {
 protected:
  void SetUp() override { KILN_NEEDS(Feature::warps); }
};
KILN_ON_EACH_BACKEND(Collectives);

/// The threads that remain are numbered by `ranks`, and the others have -1 there.
void fold_remaining(View<const int> ranks, View<Span> results) {
  const int thread = group::linear_index();
  const int rank = ranks[thread];
  if (rank < 0) return;
  const Span own(rank, rank + 1);
  const Span of_warp = warp::reduce(own);
  const auto out = results.subview(4 * thread, 4);
  out[0] = of_warp;
  out[1] = warp::exclusive_scan(own, {-1, of_warp.first});
  out[2] = group::exclusive_scan(own, {-1, 0});
  out[3] = group::reduce(own);
}

TEST_P(Collectives, LeaveOutThreadsThatHaveReturned) {
  KILN_NEEDS(Feature::warps);
  constexpr int threads = 150;
  const int lanes = gpu.device().properties().warp_size;
  for (const auto remains : {+[](int t) { return t < 36; }, +[](int t) { return t == 149; },
                             +[](int t) { return t * t % 7 == 2 && (t < 30 || t > 100); }}) {
    std::vector<int> ranks(threads);
    std::vector<int> before(threads + 1);
    for (int t = 0; t < threads; ++t) {
      ranks[t] = remains(t) ? before[t] : -1;
      before[t + 1] = before[t] + (remains(t) ? 1 : 0);
    }
    auto results = gpu.allocate<Span>(4 * threads);
    gpu.launch<fold_remaining>(Groups{.count = 1, .size = threads}, gpu.upload(ranks), results);
    const std::vector<Span> found = results.download();
    for (int t = 0; t < threads; ++t) {
      if (!remains(t)) continue;
      const int start = t - t % lanes;
      const std::vector<Span> expected{{before[start], before[std::min(start + lanes, threads)]},
                                       {-1, ranks[t]},
                                       {-1, ranks[t]},
                                       {0, before[threads]}};
      ASSERT_TRUE(
          std::equal(expected.begin(), expected.end(), found.begin() + std::ptrdiff_t{4} * t))
          << t;
    }
  }
}

TEST_P(Collectives, FoldInOrderInGroupsOfAnyShape) {
  expect_folds(gpu, {256, 1});
  expect_folds(gpu, {7, 11});
  if (gpu.backend() != Backend::debug) return;
  expect_folds(gpu, {1, 1});
  for (const int lanes : {1, 2, 64}) {
    Accelerator other = context.create_accelerator(Backend::debug, {.debug_warp_size = lanes});
    expect_folds(other, {7, 11});
  }
}

TEST_P(Collectives, SumByDefaultAndTakeOtherOperators) {
  auto out = gpu.allocate<float>(3);
  gpu.launch(
      Groups{.size = 100},
      [](View<float> results) {
        const auto value = static_cast<float>(group::index().x % 30);
        const float sum = group::reduce(value);
        const float most = group::reduce(value, std::ranges::max);
        const float before = group::exclusive_scan(value);
        if (group::index().x != 99) return;
        results[0] = sum;
        results[1] = most;
        results[2] = before;
      },
      out);
  EXPECT_THAT(out.download(), ::testing::ElementsAre(1350, 29, 1341));
}

TEST_P(Collectives, AWarpsBarrierShowsItsLanesEachOthersStores) {
  auto out = gpu.allocate<int>(128);
  gpu.launch(
      Groups{.size = 128},
      [](View<int> results) {
        const auto slots = shared_array<int, 128>();
        const int thread = group::index().x;
        if (thread < 64) return;  // Other warps need not reach it.
        slots[thread] = thread;
        warp::barrier();
        results[thread] = slots[thread ^ (warp::size() - 1)];
      },
      out);
  std::vector<int> expected(128);
  const int lanes = gpu.device().properties().warp_size;
  for (int thread = 64; thread < 128; ++thread) expected[thread] = thread ^ (lanes - 1);
  EXPECT_EQ(out.download(), expected);
}

}  // namespace
}  // namespace kiln
