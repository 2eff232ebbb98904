// Groups, shared memory, barriers and warps. Nothing here assumes the size of a warp.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/backends.hpp"

namespace kiln {
namespace {

using testing::throws;

int local() { return group::linear_index(); }
int global() { return static_cast<int>(grid::global_linear_index()); }

class Cooperation : public testing::OnEachBackend {
 protected:
  void SetUp() override { KILN_NEEDS(Feature::barriers); }

  /// Each thread returns an int from `kernel(in)`, where `in[n]` is n. Expects `expected(local,
  /// group)` of it.
  void expect_results(int size, const auto& kernel, const auto& expected) {
    constexpr int groups = 3;
    std::vector<int> numbers(2048);
    std::iota(numbers.begin(), numbers.end(), 0);
    auto in = gpu.upload(numbers);
    auto out = gpu.allocate<int>(groups * size);
    gpu.launch(
        Groups{.count = groups, .size = size},
        [kernel](View<const int> numbers_in, View<int> results) {
          results[global()] = kernel(numbers_in);
        },
        in, out);
    std::vector<int> wanted;
    wanted.reserve(groups * size);
    for (int thread = 0; thread < groups * size; ++thread) {
      wanted.push_back(expected(thread % size, thread / size));
    }
    EXPECT_EQ(out.download(), wanted) << "in groups of " << size;
  }

  int warp_size() const { return gpu.device().properties().warp_size; }
};
KILN_ON_EACH_BACKEND(Cooperation);

using In = View<const int>;

// --- Groups and shared memory --------------------------------------------------------------------

TEST_P(Cooperation, ThreadsKnowTheirPlaceInThreeDimensions) {
  auto out = gpu.allocate<int>(15 * 6 * 4);
  gpu.launch(
      Groups{.count = Index3D{3, 2, 2}, .size = Index3D{5, 3, 2}},
      [](View<int> places) {
        auto digits = shared_array<int, 30>();
        const Index3D at = group::index();
        digits[29 - local()] = at.x + 10 * at.y + 100 * at.z;
        group::barrier();
        const Index3D own = grid::index();
        const bool sizes_agree = grid::size() == Index3D{3, 2, 2} && group::size().size() == 30 &&
                                 warp::lane() == local() % warp::size();
        places[global()] =
            sizes_agree ? 1000 * (own.x + 10 * own.y + 100 * own.z) + digits[local()] : -1;
      },
      out);
  std::vector<int> expected;
  for (int at = 0; at < 15 * 6 * 4; ++at) {
    const int x = at % 15;
    const int y = at / 15 % 6;
    const int z = at / 90;
    expected.push_back(1000 * (x / 5 + 10 * (y / 3) + 100 * (z / 2)) + (4 - x % 5) +
                       10 * (2 - y % 3) + 100 * (1 - z % 2));
  }
  EXPECT_EQ(out.download(), expected);
}

TEST_P(Cooperation, BarriersMayDependOnABufferThatIsAlsoReadAsVolatile) {
  expect_results(
      8,
      [](In in) {
        auto cells = shared_array<int, 8>();
        int value = static_cast<const volatile int&>(in[local()]);
        for (int round = 0; round < in[3]; ++round) {
          cells[local()] = value;
          group::barrier();
          value = cells[7 - local()];
          group::barrier();
        }
        return value;
      },
      [](int thread, int) { return 7 - thread; });
}

TEST_P(Cooperation, TilesMultiplyMatrices) {
  constexpr int side = 24;
  constexpr int tile = 8;
  std::vector<int> matrix(std::size_t{side} * side);
  std::iota(matrix.begin(), matrix.end(), -200);
  auto in = gpu.upload(matrix);
  auto out = gpu.allocate<int>(matrix.size());
  gpu.launch(
      Groups{.count = Index2D{3, 3}, .size = Index2D{tile, tile}},
      [](In a, View<int> square, int steps) {
        auto left = shared_array<int, tile * tile>();
        auto right = shared_array<int, tile * tile>();
        const Index3D at = group::index();
        const Index3D cell = grid::global_index();
        int sum = 0;
        for (int step = 0; step < steps; ++step) {
          left[local()] = a[cell.y * side + step * tile + at.x];
          right[local()] = a[(step * tile + at.y) * side + cell.x];
          group::barrier();
          for (int k = 0; k < tile; ++k) sum += left[at.y * tile + k] * right[k * tile + at.x];
          group::barrier();
        }
        square[global()] = sum;
      },
      in, out, side / tile);
  std::vector<int> expected(matrix.size());
  for (int at = 0; at < side * side; ++at) {
    for (int k = 0; k < side; ++k) {
      expected[at] += matrix[at / side * side + k] * matrix[k * side + at % side];
    }
  }
  EXPECT_EQ(out.download(), expected);
}

TEST_P(Cooperation, DynamicSharedMemoryLiesApartFromArrays) {
  for (const int size : {1, 7, std::min(1024, gpu.device().properties().max_group_size)}) {
    auto out = gpu.allocate<double>(size);
    gpu.launch(
        Groups{.count = 1, .size = size, .shared_bytes = size * 8},
        [](View<double> results) {
          auto bytes = shared_array<std::uint8_t, 3>();
          auto reversed = dynamic_shared<double>();
          reversed[reversed.size() - 1 - local()] = local();
          if (local() == 0) std::ranges::fill(bytes, 2);
          group::barrier();
          results[local()] = dynamic_shared<double>()[local()] * bytes[local() % 3];
        },
        out);
    std::vector<double> expected;
    for (int at = size - 1; at >= 0; --at) expected.push_back(2 * at);
    EXPECT_EQ(out.download(), expected);
  }
}

View<int> make_tile() { return shared_array<int, 16>(); }
[[gnu::noinline]] View<int> forward_tile() { return make_tile(); }

TEST_P(Cooperation, EachCallHasItsOwnArray) {
  expect_results(
      16,
      [](In) {
        const View<int> tiles[] = {make_tile(), make_tile(), forward_tile(), forward_tile()};
        for (int at = 0; at < 4; ++at) tiles[at][local()] = at + 1;
        group::barrier();
        return tiles[0][3] * 1000 + tiles[1][3] * 100 + tiles[2][3] * 10 + tiles[3][3];
      },
      [](int, int) { return 1234; });
}

TEST_P(Cooperation, ACallInALoopGivesTheSameArray) {
  expect_results(
      16,
      [](In) {
        int total = 0;
        for (int round = 0; round < 3; ++round) {
          int& own = forward_tile()[local()];
          own = round == 0 ? 5 : own * 2;
          total += own;
        }
        return total + make_tile().size();
      },
      [](int, int) { return 5 + 10 + 20 + 16; });
}

[[gnu::noinline]] int from_next_thread(int value) {
  auto values = shared_array<int, 16>();
  values[local()] = value;
  group::barrier();
  return values[(local() + 1) % 16];
}

// An optimiser likes to give each side of the test its own copy of the call.
TEST_P(Cooperation, AHelperBetweenTwoEqualTestsIsOnePlace) {
  expect_results(
      16,
      [](In in) {
        const int own = local();
        const int next = from_next_thread(own < 9 ? in[own] : 100);
        return own < 9 ? in[next] : -1;
      },
      [](int own, int) { return own < 8 ? own + 1 : (own == 8 ? 100 : -1); });
}

// --- Barriers ------------------------------------------------------------------------------------

int winding(int own, int seed, const auto& next_of) {
  int value = own;
  for (int outer = 0; outer < seed + 3; ++outer) {
    for (int inner = 0; inner < 4; ++inner) {
      if ((outer + inner + seed) % 3 == 0) continue;
      value = next_of(value) + inner;
      if (outer == 3 && inner == 2) return value;
      if (inner > outer) break;
      if (own % 2 == 0) value += outer;
    }
    if (outer % 2 == seed % 2) value = next_of(value * 3) % 1000;
  }
  return -value;
}

TEST_P(Cooperation, BarriersInNestedLoopsFollowConditionsFromMemory) {
  expect_results(
      16,
      [](In in) {
        auto seed = shared_array<int, 1>();
        if (local() == 3) seed[0] = in[grid::index().x];
        group::barrier();
        return winding(local(), seed[0], [](int value) {
          group::barrier();
          return from_next_thread(value);
        });
      },
      [](int own, int seed) {
        // Plays each thread up to one call more on each pass, with the values of the pass before.
        std::vector<std::vector<int>> given(16);
        for (int pass = 0; pass < 40; ++pass) {
          std::vector<std::vector<int>> giving(16);
          for (int thread = 0; thread < 16; ++thread) {
            winding(thread, seed, [&](int value) {
              giving[thread].push_back(value);
              return pass == 0 ? 0 : given[(thread + 1) % 16][giving[thread].size() - 1];
            });
          }
          given = giving;
        }
        std::size_t call = 0;
        return winding(own, seed, [&](int) { return given[(own + 1) % 16][call++]; });
      });
}

TEST_P(Cooperation, ValuesAndLocalArraysOutliveBarriers) {
  expect_results(
      20,
      [](In in) {
        int table[50];
        for (int at = 0; at < in[50]; ++at) table[at] = at * local();
        const int* chosen = in[local()] % 2 == 0 ? &table[in[7]] : &table[in[local()]];
        const bool is_low = in[local()] < 5;
        const std::int64_t wide = std::int64_t{in[local()]} << 40;
        const float half = static_cast<float>(in[local()]) / 2;
        for (int round = 0; round < in[2]; ++round) group::barrier();
        return *chosen + (is_low ? 1000 : 0) + static_cast<int>(wide >> 40) +
               static_cast<int>(half * 4);
      },
      [](int own, int) { return (own % 2 == 0 ? 7 : own) * own + (own < 5 ? 1000 : 0) + 3 * own; });
}

/// Small enough that kiln inlines it all the same, into the kernel and into `pick_again`.
[[gnu::noinline]] int pick(const int* from) {
  int table[4] = {from[0], from[1], from[2], from[3]};
  table[from[0] & 3] += from[4];
  return table[from[1] & 3] + table[from[4] & 3];
}

[[gnu::noinline]] int pick_again(int seed) {
  const int numbers[] = {seed, seed * 7, seed * seed, seed ^ 9, seed + 3};
  return pick(numbers);
}

TEST_P(Cooperation, AHelperKeepsItsLocalsInTheKernelAndInAnotherHelper) {
  expect_results(
      32,
      [](In in) {
        const int first = pick(&in[local()]);
        group::barrier();
        return first + pick_again(in[local()]);
      },
      [](int own, int) {
        const int numbers[] = {own, own + 1, own + 2, own + 3, own + 4};
        return pick(numbers) + pick_again(own);
      });
}

TEST_P(Cooperation, AValueOutlivesTheMemoryThatItWasReadFrom) {
  auto cells = gpu.allocate<int>(64);
  auto out = gpu.allocate<int>(64);
  gpu.launch(
      Groups{.count = 1, .size = 64},
      [](View<int> buffer, View<int> results) {
        auto tile = shared_array<int, 64>();
        tile[local()] = buffer[local()] = local();
        group::barrier();
        const int from_tile = tile[local() ^ 1];
        const int from_buffer = buffer[local() ^ 1];
        group::barrier();
        tile[local()] = buffer[local()] = -1;
        group::barrier();
        results[local()] = 100 * from_tile + from_buffer;
      },
      cells, out);
  std::vector<int> expected(64);
  for (int own = 0; own < 64; ++own) expected[own] = 101 * (own ^ 1);
  EXPECT_EQ(out.download(), expected);
}

TEST_P(Cooperation, ThreadsThatReturnHaveArrivedAndHaveNoVote) {
  expect_results(
      70,
      [](In in) {
        if (in[local()] % 7 == 0) return -1;
        const int all = group::barrier_count(true);
        if (in[local()] > 30) return all;
        const bool rest_are_low = group::barrier_and(local() <= 30);
        const bool any_is_high = group::barrier_or(local() > 30);
        return group::barrier_count(local() % 2 == 0) + (rest_are_low && !any_is_high ? 100 : 0);
      },
      [](int own, int) { return own % 7 == 0 ? -1 : (own > 30 ? 60 : 113); });
}

TEST_P(Cooperation, ThreadsLeaveALoopOfBarriersOneByOne) {
  expect_results(
      9,
      [](In in) {
        int seen = 0;
        for (int round = 0; round < in[local()]; ++round) seen += group::barrier_count(true);
        return seen;
      },
      [](int own, int) { return own * 8 - own * (own - 1) / 2; });
}

TEST_P(Cooperation, AVoteEndsALoop) {
  expect_results(
      33,
      [](In in) {
        int rounds = 0;
        for (int value = in [global()]; group::barrier_or(value != 0); value /= 2) ++rounds;
        return rounds;
      },
      [](int, int group) { return group == 0 ? 6 : 7; });
}

struct Parcel {
  double number;
  std::int16_t small;
  char letter;
};

TEST_P(Cooperation, BroadcastsReachEveryThread) {
  expect_results(
      12,
      [](In in) {
        int sum = 0;
        for (int source = 0; source < in[12]; source += 5) {
          const Parcel got = group::broadcast(Parcel{0.5 * global(), 3, 'a'}, source);
          sum += static_cast<int>(got.number * 2) + got.small + got.letter;
        }
        return sum;
      },
      [](int, int group) { return 3 * (12 * group + 3 + 'a') + 15; });
}

// --- Warps ---------------------------------------------------------------------------------------

TEST_P(Cooperation, ShufflesMoveValuesBetweenLanes) {
  const int size = warp_size();
  expect_results(
      2 * size, [](In in) { return warp::shuffle(in[local()], warp::lane() + in[3]); },
      [&](int own, int) { return own - own % size + (own + 3) % size; });
  expect_results(
      2 * size, [](In in) { return warp::shuffle_up(in[local()], in[3]); },
      [&](int own, int) { return own % size >= 3 ? own - 3 : own; });
  expect_results(
      2 * size, [](In in) { return warp::shuffle_down(in[local()], in[3]); },
      [&](int own, int) { return own % size + 3 < size ? own + 3 : own; });
  expect_results(
      2 * size, [](In in) { return warp::shuffle_xor(in[local()], in[5]); },
      [&](int own, int) { return size > 5 ? own ^ 5 : own; });
}

TEST_P(Cooperation, ShufflesMoveStructs) {
  expect_results(
      2 * warp_size(),
      [](In) {
        const Parcel own{0.25 * local(), static_cast<std::int16_t>(-local()), 'z'};
        const Parcel got = warp::shuffle(own, warp::size() - 1);
        return static_cast<int>(got.number * 4) * 1000 + got.small + got.letter;
      },
      [&](int own, int) { return (own | (warp_size() - 1)) * 999 + 'z'; });
}

[[gnu::always_inline]] inline void wait_for(int threads) {
  threads > warp::size() ? group::barrier() : warp::barrier();
}

// An optimiser would like to give each side of the test its own copy of the call.
[[gnu::always_inline]] inline void add_around_barrier(bool adds, int* sums, int threads) {
  if (adds) sums[0] += 1;
  wait_for(threads);
  if (adds) sums[1] += 2;
}

TEST_P(Cooperation, InlinedHelpersKeepOneBarrier) {
  expect_results(
      warp_size(),
      [](In) {
        int sums[2] = {};
        add_around_barrier(local() % 3 == 0, sums, group::size().x);
        return sums[0] + sums[1];
      },
      [](int own, int) { return own % 3 == 0 ? 3 : 0; });
}

TEST_P(Cooperation, ShufflesMoveAWordOfPadding) {
  struct Padded {
    std::int16_t small;
    std::int64_t large;
  };
  expect_results(
      2 * warp_size(),
      [](In) {
        Padded sum{1, local()};
        for (int mask = 1; mask < warp::size(); mask *= 2) {
          const Padded other = warp::shuffle_xor(sum, mask);
          sum = {static_cast<std::int16_t>(sum.small + other.small),
                 std::max(sum.large, other.large)};
        }
        return static_cast<int>(sum.large) * 1000 + sum.small;
      },
      [&](int own, int) { return (own | (warp_size() - 1)) * 1000 + warp_size(); });
}

TEST_P(Cooperation, WarpsFollowTheLinearIndexInThreeDimensions) {
  const int size = warp_size();
  auto out = gpu.allocate<std::uint64_t>(6 * size);
  gpu.launch(
      Groups{.count = 1, .size = Index3D{3, size, 2}},
      [](View<std::uint64_t> results) {
        results[local()] = warp::ballot(group::index().x == 0) + warp::shuffle(local(), 0);
      },
      out);
  std::vector<std::uint64_t> expected;
  for (int own = 0; own < 6 * size; ++own) {
    const int first = own - own % size;
    std::uint64_t votes = 0;
    for (int lane = 0; lane < size; ++lane) {
      if ((first + lane) % 3 == 0) votes |= std::uint64_t{1} << lane;
    }
    expected.push_back(votes + first);
  }
  EXPECT_EQ(out.download(), expected);
}

TEST_P(Cooperation, VotesSkipEndedThreadsAndMissingLanes) {
  const int size = warp_size();
  const int threads = 2 * size + (size + 1) / 2 + 1;
  auto out = gpu.allocate<std::uint64_t>(2 * threads);
  gpu.launch(
      Groups{.count = 1, .size = threads},
      [](View<std::uint64_t> results) {
        const int own = local();
        if (own % 5 == 0) return;
        results[2 * own] = warp::ballot(own % 3 != 0);
        const bool none_has_ended = warp::all(own % 5 != 0) && !warp::any(own % 5 == 0);
        results[2 * own + 1] = none_has_ended ? warp::ballot(true) : 0;
      },
      out);
  std::vector<std::uint64_t> expected(std::size_t{2} * threads);
  for (int own = 0; own < threads; ++own) {
    for (int other = 0; other < threads && own % 5 != 0; ++other) {
      if (other / size != own / size || other % 5 == 0) continue;
      if (other % 3 != 0) expected[std::size_t{2} * own] |= std::uint64_t{1} << other % size;
      expected[std::size_t{2} * own + 1] |= std::uint64_t{1} << other % size;
    }
  }
  EXPECT_EQ(out.download(), expected);
}

int sum_of_warp(int value) {
  for (int mask = warp::size() / 2; mask > 0; mask /= 2) value += warp::shuffle_xor(value, mask);
  return value;
}

TEST_P(Cooperation, OneWarpAloneFinishesAReduction) {
  const int warps = std::min(warp_size(), 4);
  const int threads = warps * warp_size();
  expect_results(
      threads,
      [](In in) {
        auto sums = shared_array<int, 4>();
        const int sum = sum_of_warp(in[local()]);
        if (warp::lane() == 0) sums[local() / warp::size()] = sum;
        group::barrier();
        int total = 0;
        if (local() < warp::size()) {
          total = sum_of_warp(local() < group::size().x / warp::size() ? sums[local()] : 0);
        }
        return group::broadcast(total, 0);
      },
      [&](int, int) { return threads * (threads - 1) / 2; });
}

TEST_P(Cooperation, WarpsTakeTheirOwnWaysToABarrier) {
  const int size = warp_size();
  expect_results(
      3 * size,
      [](In in) {
        auto results = shared_array<int, 3>();
        const int own_warp = local() / warp::size();
        int value = 0;
        for (int phase = 0; phase < in[2]; ++phase) {
          for (int round = 0; round < own_warp; ++round) value += sum_of_warp(1);
          if (own_warp == 0 && warp::any(local() == 0)) value += 1000;
          if (warp::lane() == 0) results[own_warp] = value;
          group::barrier();
          value = results[(own_warp + 1) % 3];
          group::barrier();
        }
        return value;
      },
      [&](int own, int) {
        const int gains[] = {1000, size, 2 * size};
        return gains[(own / size + 1) % 3] + gains[(own / size + 2) % 3];
      });
}

// --- Faults --------------------------------------------------------------------------------------

TEST_P(Cooperation, AThreadThatTrapsHoldsNobodyUp) {
  auto out = gpu.allocate<int>(40);
  gpu.launch(
      Groups{.count = 2, .size = 20},
      [](View<int> counts) {
        group::barrier();
        if (global() == 27) __builtin_trap();
        counts[global()] = group::barrier_count(true);
      },
      out);
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>("thread 27"));
  std::vector<int> expected(40, 19);
  std::fill_n(expected.begin(), 20, 20);
  expected[27] = 0;
  EXPECT_EQ(out.download(), expected);
}

TEST_P(Cooperation, CheckedModeGuardsSharedArrays) {
  Accelerator checked = context.create_accelerator(GetParam(), {.checked = true});
  auto out = checked.allocate<int>(8);
  checked.launch(
      Groups{.count = 1, .size = 8},
      [](View<int> results) {
        auto tile = shared_array<int, 7>();
        tile[local()] = local();
        group::barrier();
        results[local()] = tile[6 - local()];
      },
      out);
  EXPECT_THAT([&] { checked.synchronize(); },
              throws<KernelFault>("thread 7", "index 7", "cooperation_test.cpp"));
  EXPECT_EQ(out.download(), (std::vector{6, 5, 4, 3, 2, 1, 0, 0}));
}

}  // namespace
}  // namespace kiln
