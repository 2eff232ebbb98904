// Faults that scripts/test-random found, each reduced to a small kernel.
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

/// The loop keeps the kernel scalar, and each warp then finds its threads' places by dividing.
void place_threads(View<int> counter, View<int> out) {
  while (atomic::add(counter[0], 1) < 0) {
  }
  const int thread = group::linear_index();
  int agreed = 100;
  if (thread / warp::size() % 3 != 2)
    agreed = warp::reduce(100, std::bit_and<>()) + group::index().x / 5;
  group::barrier();
  out[thread] = agreed + 10 * group::index().y + group::index().x;
}

/// Its barriers are in one arm of a switch in a loop, on which PoCL 3.1 can abort.
void enter_loop_midway(View<const unsigned> in, View<unsigned> out) {
  const int thread = group::linear_index();
  unsigned x = in[thread];
  int round = 0;
  if (in[grid::index().x] == 9) goto middle;
top:
  x += warp::ballot(true) >> warp::lane() & 1;
middle:
  if (++round < 3) goto top;
  out[thread] = x;
}

/// It has more rounds for a lane that loads zero, as lavapipe's spare ones do.
void count_up_from(View<const int> first, View<int> out) {
  int rounds = 0;
  for (int round = first[0]; round < 5; ++round, ++rounds) group::barrier();
  out[group::linear_index()] = rounds;
}

using FoundAtRandom = OnEachBackend;
KILN_ON_EACH_BACKEND(FoundAtRandom);

TEST_P(FoundAtRandom, AScalarGroupWithWarpsMayHaveRowsOfAnyLength) {
  KILN_NEEDS(Feature::warps);
  auto counter = gpu.allocate<int>(1);
  auto out = gpu.allocate<int>(15);
  gpu.launch<place_threads>(Groups{.size = {5, 3}}, counter, out);
  const std::vector<int> found = out.download();
  for (int thread = 0; thread < 15; ++thread) {
    EXPECT_EQ(found[thread], 100 + thread / 5 * 10 + thread % 5);
  }
}

TEST_P(FoundAtRandom, ALoopWithAVoteMayHaveTwoEntries) {
  KILN_NEEDS(Feature::warps);
  auto out = gpu.allocate<unsigned>(15);
  for (const auto& [first, expected] : {std::pair(4U, 7U), std::pair(9U, 11U)}) {
    gpu.launch<enter_loop_midway>(Groups{.size = {5, 3}}, gpu.upload(std::vector(15, first)), out);
    EXPECT_THAT(out.download(), ::testing::Each(expected));
  }
}

TEST_P(FoundAtRandom, AGroupThatFillsNoVectorMayLoopAroundABarrier) {
  KILN_NEEDS(Feature::barriers);
  for (const int size : {3, 15, 17, 24, 33}) {
    auto out = gpu.allocate<int>(size);
    gpu.launch<count_up_from>(Groups{.size = size}, gpu.upload({3}), out);
    EXPECT_THAT(out.download(), ::testing::Each(2)) << "in a group of " << size;
  }
}

}  // namespace
}  // namespace kiln::testing
