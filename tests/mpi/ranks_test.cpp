// Every rank runs these tests together. They use few types, since each is slow to compile.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <kiln/host.hpp>
#include <kiln/mpi.hpp>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "mpi/failures.hpp"
#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using mpi::Share;
using mpi::Split;
using ::testing::ElementsAre;
using Word = std::uint32_t;
using Words = std::vector<Word>;

mpi::World* current_world = nullptr;

Words random_words(std::int64_t count) {
  Words words(count);
  std::ranges::generate(words, std::mt19937(count));
  return words;
}

class Ranks : public ::testing::Test {
 protected:
  /// Calls `check` with even shares, uneven ones, and with empty ones at each end and in between.
  void for_each_split(std::int64_t length, std::int64_t halo, auto check) {
    const std::vector<std::vector<std::int64_t>> starts_in_hundredths{
        {1, 2, 90}, {0, 60, 60}, {40, 40, 100}, {100, 100, 100}};
    check(Split{.halo = halo});
    for (const auto& starts : std::span(starts_in_hundredths).first(ranks > 1 ? 4 : 0)) {
      std::vector<std::int64_t> counts(ranks, length);
      for (int peer = 0; peer + 1 < ranks; ++peer) counts[peer] = length * starts.at(peer) / 100;
      std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
      SCOPED_TRACE(::testing::PrintToString(counts));
      check(Split{halo, counts});
    }
  }

  mpi::World& world = *current_world;
  Accelerator& gpu = world.accelerator();
  const int rank = world.rank();
  const int ranks = world.size();
};

TEST_F(Ranks, AreThoseOfMpi) {
  int number = -1;
  int total = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &number);
  const int one = 1;
  MPI_Allreduce(&one, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(rank, number);
  EXPECT_EQ(ranks, total);
  EXPECT_EQ(name(gpu.backend()), environment("KILN_BACKEND"));
}

TEST_F(Ranks, ShareSlicesEvenly) {
  const auto matrix = world.allocate<Word>(Index2D{3, 2 * ranks + 1});
  EXPECT_EQ(matrix.extent(), (Index2D{3, 2 * ranks + 1}));
  EXPECT_EQ(matrix.share(), (rank == 0 ? Share{0, 3} : Share{2 * rank + 1, 2}));
  EXPECT_EQ(matrix.share(0), (Share{0, 3}));
  EXPECT_EQ(matrix.local().extent(), (Index2D{3, rank == 0 ? 3 : 2}));
  EXPECT_EQ(matrix.gather_all(), Words(matrix.size()));
}

TEST_F(Ranks, ScatterAndGather) {
  for (const std::int64_t length : {0, 2, 103}) {
    const Words words = random_words(length);
    for_each_split(length, 2, [&](const Split& split) {
      auto buffer = world.scatter(rank == 0 ? words : Words(), split);
      const auto [first, count] = buffer.share();
      EXPECT_EQ(gpu.download(buffer.local()),
                Words(words.begin() + first, words.begin() + first + count));
      EXPECT_EQ(buffer.gather(ranks - 1), rank == ranks - 1 ? words : Words());
      buffer.scatter(words | std::views::reverse, ranks - 1);
      EXPECT_EQ(buffer.gather_all(), Words(words.rbegin(), words.rend()));
    });
  }
}

TEST_F(Ranks, MoveMessagesOfManyPieces) {
  const Index2D extent{4'200'001, 2};  // A row is more than a piece.
  Words words(extent.size());
  std::iota(words.data(), words.data() + words.size(), 0);
  const auto buffer = world.scatter(words, extent, {.halo = 1});
  buffer.exchange_halos();
  EXPECT_TRUE(gpu.download(buffer.local_with_halos()) == (rank < 2 ? words : Words()));
  EXPECT_TRUE(buffer.gather_all() == words);
}

/// mpirun_test.cpp asks for it once.
TEST_F(Ranks, DISABLED_MoveMoreBytesThanAnIntCounts) {
  constexpr std::int64_t length = (std::int64_t{1} << 31) + 1000;
  std::vector<std::int64_t> counts(ranks);
  counts.back() = length;
  auto bytes = world.allocate<char>(length, {.counts = counts});
  world.launch(length, [out = bytes.view()](LongIndex1D index) {
    if (index % (1 << 30) == 999) out[index] = static_cast<char>(1 + (index >> 30));
  });
  const std::vector<char> all = bytes.gather();
  if (rank != 0) return;
  ASSERT_EQ(all.size(), length);
  EXPECT_THAT((std::array{all[999], all[(1 << 30) + 999], all[length - 2], all[length - 1]}),
              ElementsAre(1, 2, 0, 3));
}

TEST_F(Ranks, ExchangeHalosThatSpanSeveralShares) {
  const Words words = random_words(100);
  for_each_split(100, 5, [&](const Split& split) {
    auto buffer = world.allocate<Word>(100, split);
    const auto [first, count] = buffer.share();
    const View<Word> own = buffer.local();
    buffer.exchange_halos();
    gpu.copy(std::span(words).subspan(first, count), own);  // Unknown to the buffer.
    buffer.exchange_halos();
    const Words held(words.begin() + std::max<std::int64_t>(first - 5, 0),
                     words.begin() + std::min<std::int64_t>(first + count + 5, 100));
    EXPECT_EQ(gpu.download(buffer.local_with_halos()), count > 0 ? held : Words());
  });
}

/// Each of these mixes the elements two slices away into its own, with its index and the extent.
void mix_line(Index1D at, View<const Word> in, View<Word> out) {
  const Word* first = in.data();
  const auto last = static_cast<Index1D>(in.size() - 1);
  out[at] = first[std::max(at - 2, 0)] * 3 + in[std::min(at + 2, last)] + at;
}

void mix_matrix(Index2D at, View2D<const Word> in, View2D<Word> out) {
  const Word above = in.row(std::max(at.y - 2, 0))[in.extent().x - 1 - at.x];
  out[at] = above * 3 + in[{at.x, std::min(at.y + 2, in.extent().y - 1)}] + at.y;
}

void mix_volume(Index3D at, View3D<const Word> in, View3D<Word> out) {
  const Word before = in[{at.x, 0, std::max(at.z - 2, 0)}];
  out[at] = before * 3 + in[{0, at.y, std::min(at.z + 2, in.extent().z - 1)}] + at.z;
}

template <auto kernel>
Words after_three_steps(auto& queue, auto extent, auto now, auto next) {
  for (int step = 0; step < 3; ++step) {
    queue.template launch<kernel>(extent, now, next);
    std::swap(now, next);
  }
  if constexpr (requires { now.download(); }) {
    return now.download();
  } else {
    return now.gather_all();
  }
}

TEST_F(Ranks, LaunchAsOneDeviceDoes) {
  for (const int length : {3, 1001}) {
    const Words words = random_words(length);
    const Words expected =
        after_three_steps<mix_line>(gpu, length, gpu.upload(words), gpu.allocate<Word>(length));
    for_each_split(length, 2, [&](const Split& split) {
      auto now = world.scatter(words, split);
      auto next = world.allocate<Word>(length, split);
      EXPECT_EQ(after_three_steps<mix_line>(world, length, std::move(now), std::move(next)),
                expected);
    });
  }
}

TEST_F(Ranks, LaunchOverRowsAndPlanes) {
  const auto check = [&]<auto kernel>(auto extent, int slices) {
    const Words words = random_words(extent.size());
    const Words expected = after_three_steps<kernel>(gpu, extent, gpu.upload(words, extent),
                                                     gpu.allocate<Word>(extent));
    for_each_split(slices, 2, [&](const Split& split) {
      auto now = world.scatter(words, extent, split);
      auto next = world.allocate<Word>(extent, split);
      EXPECT_EQ(after_three_steps<kernel>(world, extent, std::move(now), std::move(next)),
                expected);
    });
  };
  check.operator()<mix_matrix>(Index2D{37, 101}, 101);
  check.operator()<mix_volume>(Index3D{5, 3, 23}, 23);
}

TEST_F(Ranks, FindViewsInCapturesAndTakeOrdinaryBuffersToo) {
  for_each_split(200, 1, [&](const Split& split) {
    auto even = world.allocate<Word>(200, split);
    auto odd = world.allocate<Word>(200, split);
    const auto table = gpu.upload<Word>({10});
    // It picks its buffers as it runs, and each step needs the halos of the one before.
    auto shift = [views = std::array{even.view(), odd.view()}](LongIndex1D at, int step,
                                                               View<const Word> added) mutable {
      if (step % 2 == 1) std::swap(views[0], views[1]);
      views[1][at] = (at > 0 ? views[0][at - 1] : 1) + added[0];
    };
    for (int step = 0; step < 4; ++step) world.launch(200, shift, step, table);
    Words expected{11, 21, 31, 41};
    expected.resize(200, 40);
    EXPECT_EQ(even.gather_all(), expected);
  });
}

TEST_F(Ranks, ShareALaunchWithNoSplitBuffer) {
  auto marks = gpu.allocate<int>(2 * ranks);
  world.launch(2 * ranks, [](auto at, View<int> out) { out[at] = 1; }, marks);
  std::vector<int> expected(2 * ranks);
  expected[2 * rank] = expected[2 * rank + 1] = 1;
  EXPECT_EQ(marks.download(), expected);
}

TEST_F(Ranks, RunTheInteriorBeforeTheHalosHaveCome) {
  bool can_watch = ranks > 1 && gpu.backend() == Backend::cpu;
  MPI_Allreduce(MPI_IN_PLACE, &can_watch, 1, MPI_CXX_BOOL, MPI_LAND, MPI_COMM_WORLD);
  if (!can_watch) GTEST_SKIP() << "it needs several ranks, all on cpu";

  // Each index marks memory that all the ranks see. Rank 1 holds back until rank 0 has begun.
  const int length = 10 * ranks;
  int* marks = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Aint bytes = rank == 0 ? length * MPI_Aint{sizeof(int)} : 0;
  int unit = 1;
  MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&marks),
                          &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, static_cast<void*>(&marks));
  if (rank == 0) std::fill_n(marks, length, 0);
  auto seen = host::borrow_buffer(gpu, marks, length);
  const auto haloed = world.allocate<Word>(length, {.halo = 1});
  if (rank == 1) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (std::atomic_ref(marks[8]) == 0 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
    EXPECT_THAT((std::array{marks[8], marks[9]}), ElementsAre(1, 0));
  }
  world.launch(length, [](int at, View<const Word>, View<int> out) { out[at] = 1; }, haloed, seen);
  world.synchronize();
  EXPECT_EQ(seen.download(), std::vector(length, 1));
  MPI_Win_free(&window);
}

/// A word stands for the function x -> high * x + low, of 16 bits. This applies one and then the
/// other, which is associative and does not commute.
struct Then {
  Word operator()(Word first, Word second) const {
    const Word factor = second >> 16 | 1;
    return (factor * (first >> 16 | 1)) << 16 | ((factor * first + second) & 0xFFFF);
  }
};

TEST_F(Ranks, RefuseALaunchThatIsSureToGoPastAHalo) {
  if (ranks == 1) GTEST_SKIP() << "one rank holds everything";
  auto in = world.allocate<Word>(100, {.halo = 1});
  auto out = world.allocate<Word>(100, {.halo = 1});
  const auto spread = [](Index1D i, View<const Word> from, View<Word> to, int reads, int writes) {
    const Word sum = from[std::max(i - reads, 0)] + from[std::min(i + reads, 99)];
    to[std::max(i - writes, 0)] = to[std::min(i + writes, 99)] = sum;
  };
  EXPECT_THAT([&] { world.launch(100, spread, in, out, 2, 0); },
              throws<InvalidArgument>("beyond its halo"));
  EXPECT_THAT([&] { world.launch(100, spread, in, out, 0, 1); },
              throws<InvalidArgument>("another rank owns"));
  world.launch(100, spread, in, out, 1, 0);
  world.synchronize();
}

TEST_F(Ranks, FoldInTheTypeOfTheInitialValue) {
  const auto values = world.scatter(Words(1000, 5'000'000));
  EXPECT_EQ(mpi::reduce(world, values, std::int64_t{0}), 5'000'000'000);
}

TEST_F(Ranks, ReduceAndScanInOrder) {
  for (const std::int64_t length : {0, 2, 20'011}) {
    const Words words = random_words(length);
    Words inclusive(length);
    Words exclusive(length);
    std::partial_sum(words.begin(), words.end(), inclusive.begin(), Then{});
    Word total = 12345;
    for (std::int64_t index = 0; index < length; ++index) {
      exclusive[index] = std::exchange(total, Then{}(total, words[index]));
    }
    for_each_split(length, 0, [&](const Split& split) {
      auto in = world.scatter(words, split);
      auto out = world.allocate<Word>(length, split);
      EXPECT_EQ(mpi::reduce(world, in, 12345, Then{}), total);
      mpi::inclusive_scan(world, in, out, Then{});
      EXPECT_TRUE(out.gather_all() == inclusive);
      mpi::exclusive_scan(world, in, in, 12345, Then{});
      EXPECT_TRUE(in.gather_all() == exclusive);
    });
  }
}

TEST_F(Ranks, ReduceOverAnExtentWithHalosAndWrites) {
  const Index2D extent{5, 203};
  const Words words = random_words(extent.size());
  Words sums(words.size());
  Word total = 7;
  for (std::size_t at = 0; at < words.size(); ++at) {
    sums[at] = words[at] + (at >= 5 ? words[at - 5] : 0);
    total = Then{}(total, sums[at]);
  }
  const auto step = [](Index2D at, View2D<const Word> in, View2D<Word> out) {
    return out[at] += in[at] + (at.y > 0 ? in[{at.x, at.y - 1}] : 0);
  };
  for_each_split(extent.y, 1, [&](const Split& split) {
    const auto in = world.scatter(words, extent, split);
    auto out = world.allocate<Word>(extent, split);
    EXPECT_EQ(mpi::reduce_over(world, extent, Word{7}, Then{}, step, in, out), total);
    EXPECT_TRUE(out.gather_all() == sums);
  });
  EXPECT_EQ(mpi::reduce_over(world, 100, 0, std::plus{}, [](Index1D i) { return i; }), 4950);
}

TEST_F(Ranks, CountAHistogram) {
  const Index2D extent{7, 1001};
  const Words words = random_words(extent.size());
  Words expected(16);
  for (const Word word : words) ++expected[word % 16];
  for_each_split(extent.y, 1, [&](const Split& split) {
    auto bins = gpu.upload(Words(16, 5));
    mpi::histogram(world, world.scatter(words, extent, split), bins,
                   [](Word word) { return word % 16; });
    EXPECT_EQ(bins.download(), expected);
  });
}

Words bits_of(const std::vector<float>& floats) {
  Words words(floats.size());
  std::ranges::transform(floats, words.begin(), std::bit_cast<Word, float>);
  return words;
}

TEST_F(Ranks, SortPairsStablyAsOneDeviceDoes) {
  constexpr int length = 13'003;
  const Words values = random_words(length);
  // Few keys, so that equal ones span the boundaries. The zeros are equal, and so are the NaNs.
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::array few{-0.0F, 0.0F, nan, -nan, 1.5F, -2.0F, 1.5000001F};
  std::vector<float> keys;
  for (const Word value : values) keys.push_back(few[value % few.size()]);
  for (const Order order : {Order::ascending, Order::descending}) {
    auto sorted_keys = gpu.upload(keys);
    auto sorted_values = gpu.upload(values);
    sort_by_key(gpu, sorted_keys, sorted_values, order);
    for_each_split(length, 0, [&](const Split& split) {
      auto split_keys = world.scatter(keys, split);
      auto split_values = world.scatter(values, split);
      mpi::sort_by_key(world, split_keys, split_values, order);
      EXPECT_TRUE(bits_of(split_keys.gather_all()) == bits_of(sorted_keys.download()));
      EXPECT_TRUE(split_values.gather_all() == sorted_values.download());
    });
  }
}

TEST_F(Ranks, SortKeysAndThenExchangeTheirHalos) {
  for (const Index2D extent : {Index2D{3, 0}, Index2D{1, 2}, Index2D{41, 401}}) {
    const Words words = random_words(extent.size());
    Words sorted = words;
    std::ranges::sort(sorted);
    for_each_split(extent.y, extent.y, [&](const Split& split) {
      auto keys = world.scatter(words, extent, split);
      keys.exchange_halos();
      mpi::sort(world, keys);
      keys.exchange_halos();
      EXPECT_TRUE(gpu.download(keys.local_with_halos()) ==
                  (keys.share().count > 0 ? sorted : Words()));
    });
  }
}

TEST_F(Ranks, RefuseMistakesAndLoseNothing) {
  const auto refuses = [](const char* text) { return throws<InvalidArgument>(text); };
  const auto allocate = [&](int length, const Split& split) {
    return [=, this] { return world.allocate<Word>(length, split); };
  };
  EXPECT_THAT(allocate(-1, {}), refuses("cannot be negative"));
  EXPECT_THAT(allocate(1, {.halo = -1}), refuses("a halo cannot be negative"));
  EXPECT_THAT(allocate(5, {.counts = {1, 1, 1, 1, 1}}), refuses("a split has 5 counts"));
  EXPECT_THAT(allocate(9, {.counts = std::vector<std::int64_t>(ranks, 1)}),
              refuses("must add up to the last axis, which is 9"));

  const Words words = random_words(8);
  auto eight = world.scatter(words);
  auto nine = world.allocate<Word>(9);
  EXPECT_THAT([&] { world.launch<mix_line>(8, eight, nine); },
              throws<InvalidArgument>("mix_line' over 8", "has an extent of 9"));
  EXPECT_THAT([&] { mpi::inclusive_scan(world, eight, nine, Then{}); }, refuses("alike"));
  EXPECT_THAT([&] { gpu.launch<mix_line>(8, eight.view(), nine.view()); }, refuses("local()"));
  EXPECT_THAT([&] { return gpu.download(eight.view()); }, refuses("local()"));
  EXPECT_THAT([&] { return eight.gather(-1); }, refuses("there is no rank -1"));
  EXPECT_THAT([&] { eight.scatter(words, ranks); }, refuses("there is no rank"));
  EXPECT_THAT([&] { nine.scatter(words, rank); }, refuses("8 elements to a split buffer of 9"));

  const View<Word> freed = nine.view();
  nine = {};
  EXPECT_THAT([&] { world.launch<mix_line>(8, eight, freed); }, refuses("has been freed"));
  EXPECT_THAT([&] { return nine.gather(); }, refuses("holds nothing"));
  if (ranks > 1) {
    std::vector<std::int64_t> counts(ranks);
    counts.back() = 8;
    auto lopsided = world.allocate<Word>(8, {.counts = counts});
    EXPECT_THAT([&] { world.launch<mix_line>(8, eight, lopsided); }, refuses("the same counts"));
  }
  EXPECT_EQ(eight.gather_all(), words);
}

}  // namespace
}  // namespace kiln::testing

int main(int count, char** arguments) {
  ::testing::InitGoogleTest(&count, arguments);
  if (count == 2) return kiln::testing::run_failure(arguments[1]);
  return kiln::mpi::run([](kiln::mpi::World& world) {
    kiln::testing::current_world = &world;
    std::printf("rank %d is on %s%s\n", world.rank(),
                to_string(world.accelerator().device()).c_str(),
                world.is_cuda_aware() ? ", with CUDA-aware MPI" : "");
    return RUN_ALL_TESTS();
  });
}
