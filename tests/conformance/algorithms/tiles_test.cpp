// The GPUs' form of the algorithms, with tiles so small that short inputs take many, and with and
// without looking back. It runs on the host's cores too, where `debug` checks each index and
// barrier.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "conformance/algorithms/properties.hpp"
#include "conformance/algorithms/segment_properties.hpp"

namespace kiln::testing {
namespace {

class Tiles : public OnEachBackend {
 protected:
  void SetUp() override {
    KILN_NEEDS(Feature::barriers);
    if (gpu.device().properties().kind == DeviceKind::software) {
      GTEST_SKIP() << "a software device is slow to compile these, and other tests cover webgpu's";
    }
  }

  void for_each_way(auto test) {
    detail::Tuning tuning = detail::tuning_for(gpu.device());
    tuning.form = detail::Form::tiles;
    tuning.tiles = {.most_groups = 3,
                    .most_shared_bins = 100,
                    .reduce = {.threads = 64, .run_bytes = 8, .iterations = 2},
                    .computed_reduce = {.threads = 64, .run_bytes = 8, .iterations = 2},
                    .scan = {.threads = 64, .run_bytes = 8, .iterations = 2},
                    .marked_scan = {.threads = 64, .run_bytes = 16, .iterations = 2},
                    .rank = {.threads = 64, .iterations = 3},
                    .histogram = {.threads = 64, .run_bytes = 8, .iterations = 2},
                    .segments = {.threads = 64, .run_bytes = 16, .iterations = 2},
                    .loose_ends = {.threads = 64, .run_bytes = 8, .iterations = 1},
                    .most_placed = 5,
                    .most_staged_bytes = 4096,
                    .segments_in_block = 100,
                    .sort_keys = {.threads = 256, .thread_bytes = 8},
                    .sort_pairs = {.threads = 256, .thread_bytes = 16}};
    test(detail::Job::tuned(gpu, tuning));

    // On the host, as on cuda, a group that has started runs to its end.
    const bool is_gpu = gpu.device().properties().kind == DeviceKind::gpu;
    if (in_page || (is_gpu && gpu.backend() != Backend::cuda)) return;
    SCOPED_TRACE("looking back");
    tuning.tiles.looks_back = true;
    test(detail::Job::tuned(gpu, tuning));
  }

  /// Enough on a GPU for a look-back to climb three levels, and to wait on each.
  int many() const { return gpu.device().properties().kind == DeviceKind::gpu ? 3'000'001 : 2600; }
};
KILN_ON_EACH_BACKEND(Tiles);

TEST_P(Tiles, FoldInOrder) {
  for_each_way([&](Workspace on) {
    for (const int size : {1, 130, 256, 257, many()}) {
      const auto words = random_elements<std::uint32_t>(size);
      expect_reduce(on, words, 5U, std::plus{}, aligned_offset);
      expect_exclusive_scan(on, words, 5U, std::plus{}, aligned_offset);
      expect_reduce(on, random_elements<Affine>(size), Affine(3, 4), std::multiplies{}, odd_offset);
      // An integer of two words, under an operator that is not commutative.
      const auto then = [](std::uint64_t left, std::uint64_t right) {
        return std::bit_cast<std::uint64_t>(std::bit_cast<Affine>(left) *
                                            std::bit_cast<Affine>(right));
      };
      expect_inclusive_scan(on, random_elements<std::uint64_t>(size), then, odd_offset);
    }
  });
}

TEST_P(Tiles, ScanElementsOfAnySize) {
  for_each_way([&](Workspace on) {
    expect_inclusive_scan(on, random_elements<Affine>(many()), std::multiplies{}, odd_offset);
    const auto later = [](ThreeBytes /*left*/, ThreeBytes right) { return right; };
    const auto earlier = [](ThreeBytes left, ThreeBytes /*right*/) { return left; };
    const auto bytes = random_elements<ThreeBytes>(many());
    expect_exclusive_scan(on, bytes, bytes.back(), later, odd_offset);
    expect_inclusive_scan(on, bytes, earlier, odd_offset);
  });
}

TEST_P(Tiles, ScanFloatsAlikeInEveryRun) {
  std::vector<float> values;
  for (const int number : random_numbers(many(), 1, 1 << 20)) values.push_back(number / 3.0F);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  auto in = gpu.upload(values);
  auto out = gpu.allocate<float>(many());
  for_each_way([&](Workspace on) {
    inclusive_scan(on, in, out);
    const std::vector<float> first = out.download();
    EXPECT_NEAR(first.back(), sum, sum * 1e-6);
    for (int run = 0; run < 5; ++run) {
      inclusive_scan(on, in, out);
      EXPECT_TRUE(same_bytes(out.download(), first));
    }
  });
}

TEST_P(Tiles, FoldSegmentsAndRuns) {
  const auto maps = random_elements<Affine>(many());
  for_each_way([&](Workspace on) {
    for (const auto& offsets : all_offsets(many())) {
      expect_reduce_segments(on, maps, offsets, Affine(3, 4), std::multiplies{});
      expect_reduce_by_key(on, maps, offsets, std::multiplies{});
    }
  });
}

TEST_P(Tiles, StayInBoundsWhateverTheOffsets) {
  const auto maps = gpu.upload(random_elements<Affine>(1030));
  auto out = gpu.allocate<Affine>(2000);
  for_each_way([&](Workspace on) {
    for (int seed = 0; seed < 10; ++seed) {
      // Many are at the start of a tile, and the first and the last are good.
      auto offsets = random_elements<int>(2001, seed);
      for (int& offset : offsets) offset &= 0x500;
      offsets.front() = 0, offsets.back() = 1030;
      reduce_segments(on, maps, gpu.upload(offsets), out, Affine(3, 4), std::multiplies{});
      EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>("offset"));
    }
  });
}

TEST_P(Tiles, RankWhatIsChosen) {
  for_each_way([&](Workspace on) {
    for (const int size : {1, 192, 193, many()})
      expect_partitions(on, random_numbers(size, 0, 99), {40});
  });
}

TEST_P(Tiles, FindTheFirstOfTheLeastTileByTile) {
  for_each_way([&](Workspace on) {
    for (const int size : {5, 257, many()}) {
      const auto values = random_numbers(size, 0, size / 2);
      EXPECT_EQ(min_element(on, gpu.upload(values)),
                std::ranges::min_element(values) - values.begin());
    }
  });
}

TEST_P(Tiles, CountInSharedMemoryOrNot) {
  for_each_way([&](Workspace on) {
    for (const int bins : {100, 101}) {
      expect_histogram(on, random_numbers(many(), 0, bins - 1), bins, aligned_offset);
    }
  });
}

TEST_P(Tiles, SortStably) {
  for_each_way([&](Workspace on) {
    // The upper digits of the small numbers are the same throughout each tile.
    for (const auto& keys : {random_elements<int>(many()), random_numbers(1024, 0, 300)}) {
      expect_sort_by_key<int>(on, keys, Order::descending, aligned_offset);
    }
  });
}

}  // namespace
}  // namespace kiln::testing
