// Kernels whose threads take several indices. A GPU does that by itself for a large launch, and
// `coarsen` has every device that can do it for every launch.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <kiln/recording.hpp>
#include <numeric>
#include <random>
#include <vector>

#include "support/backends.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

template <class T>
std::vector<T> noise(int count) {
  std::vector<T> values(count);
  std::ranges::generate(values, [random = std::minstd_rand(count)]() mutable {
    return static_cast<T>(random() >> 8 & 0xFFFF);
  });
  return values;
}

class Coarsening : public OnEachBackend {
 protected:
  void SetUp() override {
    constexpr std::array able{Backend::cuda, Backend::opencl, Backend::webgpu};
    if (std::ranges::count(able, GetParam()) == 0) GTEST_SKIP() << "this back end does not coarsen";
    gpu = context.create_accelerator(GetParam(), {.coarsen = true});
  }

  /// Runs the kernel on the device and on the host, with views of its input and output that start
  /// at `skip`. All of the output must agree, and so must what lies around it.
  template <class In, class Out>
  void expect_as_on_host(auto extent, int elements, int skip, auto kernel, auto... numbers) {
    const std::vector<In> in = noise<In>(elements + skip);
    std::vector<Out> out = noise<Out>(elements + skip + 70);
    auto our_in = gpu.upload(in);
    auto our_out = gpu.upload(out);
    const auto with_views = [kernel](decltype(extent) index, View<const In> from, View<Out> to,
                                     decltype(numbers)... rest) {
      kernel(index, from, to, rest...);
    };
    gpu.launch(extent, with_views, our_in.view().subview(skip), our_out.view().subview(skip),
               numbers...);
    for_each_index(extent, [&](auto index) { kernel(index, &in[skip], &out[skip], numbers...); });
    EXPECT_TRUE(our_out.download() == out) << elements << " elements from " << skip;
  }

 private:
  template <class Index>
  static void for_each_index(Index extent, auto visit) {
    for (Index i = 0; i < extent; ++i) visit(i);
  }

  static void for_each_index(Index2D extent, auto visit) {
    for (int i = 0; i < extent.size(); ++i) visit(Index2D{i % extent.x, i / extent.x});
  }
};
KILN_ON_EACH_BACKEND(Coarsening);

TEST_P(Coarsening, ServesEveryExtentAndAlignment) {
  const auto update = [](int i, auto in, auto out) { out[i] = 3 * in[i] + out[i] + i; };
  for (const int skip : {0, 1, 4}) {
    for (const int count : {1, 3, 4, 5, 255, 1023, 1024, 1025, 5003}) {
      expect_as_on_host<int, int>(count, count, skip, update);
    }
  }
}

TEST_P(Coarsening, PacksBytes) {
  const auto grey = [](std::int64_t i, auto in, auto out) {
    out[i] = static_cast<std::uint8_t>((in[4 * i] + 2 * in[4 * i + 1] + in[4 * i + 2]) / 4);
  };
  for (const int count : {1, 7, 4099}) {
    expect_as_on_host<std::uint8_t, std::uint8_t>(LongIndex1D{count}, 4 * count - 1, 0, grey);
  }
}

TEST_P(Coarsening, KeepsEdgesWhateverThePitch) {
  const auto blur = [](Index2D at, auto in, auto out, int width, int height) {
    int sum = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        sum +=
            in[std::clamp(at.y + dy, 0, height - 1) * width + std::clamp(at.x + dx, 0, width - 1)];
      }
    }
    if (at.x < width - 2) out[at.y * width + at.x] = static_cast<std::uint8_t>(sum / 9);
  };
  for (const int width : {1040, 1039, 1036, 48}) {
    for (const int launched : {width, width - 9, width + 40}) {
      expect_as_on_host<std::uint8_t, std::uint8_t>(Index2D{launched, 19}, width * 19, 0, blur,
                                                    width, 19);
    }
  }
}

TEST_P(Coarsening, LetsIndicesPartAndReturn) {
  const auto wander = [](int i, auto in, auto out, int rounds) {
    int value = in[i];
    for (int round = 0; round < rounds; ++round) value += in[round];
    while (value % 3 == 0 && value > 0) value /= 3;
    out[i] = value;
    if (value % 2 == 0) return;
    out[i] += in[value % 100];
  };
  expect_as_on_host<int, int>(3001, 3001, 0, wander, 11);
}

TEST_P(Coarsening, HeedsViewsThatOverlap) {
  constexpr int count = 2050;
  const auto through_both = [](Index1D i, View<int> a, View<int> b) {
    a[i] += 1;
    b[i] *= 2;
    a[i] += b[i];
  };
  const std::vector<int> before = noise<int>(2 * count + 2);
  for (const int start : {0, count + 2}) {
    auto both = gpu.upload(before);
    gpu.launch(count, through_both, both, both.view().subview(start));
    std::vector<int> expected = before;
    for (int i = 0; i < count; ++i) {
      expected[i] += 1;
      expected[start + i] *= 2;
      expected[i] += expected[start + i];
    }
    EXPECT_EQ(both.download(), expected) << start;
  }
}

TEST_P(Coarsening, CountsEachAtomicOnce) {
  constexpr int count = 3001;
  auto tickets = gpu.allocate<int>(count);
  auto next = gpu.allocate<int>(1);
  const auto draw = [](Index1D i, View<int> out, View<int> counter) {
    out[i] = atomic::add(counter[0], 1);
  };
  gpu.launch(count, draw, tickets, next);
  std::vector<int> drawn = tickets.download();
  std::ranges::sort(drawn);
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(drawn, expected);
}

TEST_P(Coarsening, EndsOnlyTheIndexThatTraps) {
  std::vector<int> expected(2048, 1);
  expected[1029] = 0;
  auto in = gpu.upload(expected);
  auto out = gpu.allocate<int>(2048);
  const auto copy_nonzero = [](Index1D i, View<const int> from, View<int> to) {
    if (from[i] == 0) std::abort();
    to[i] = 1;
  };
  gpu.launch(2048, copy_nonzero, in, out);
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>("1029"));
  EXPECT_EQ(out.download(), expected);
}

TEST_P(Coarsening, ChecksTheLastIndexOfAThread) {
  gpu = context.create_accelerator(GetParam(), {.checked = true, .coarsen = true});
  auto out = gpu.allocate<int>(2047);
  gpu.launch(2048, [](Index1D i, View<int> to) { to[i] = 1; }, out);
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>("index 2047 is outside"));
  EXPECT_EQ(out.download(), std::vector<int>(2047, 1));
}

TEST_P(Coarsening, PrintsOnceForEachIndex) {
  ::testing::internal::CaptureStdout();
  gpu.launch(1100, [](Index1D i) { std::printf("%d", i / 1000); });
  gpu.synchronize();
  const std::string output = ::testing::internal::GetCapturedStdout();
  EXPECT_EQ(std::ranges::count(output, '0'), 1000);
  EXPECT_EQ(std::ranges::count(output, '1'), 100);
}

TEST_P(Coarsening, ReplaysWithEdgesThatMove) {
  constexpr int count = 2050;
  auto out = gpu.allocate<int>(count);
  auto recording = record(gpu, [&](Parameter<int> end) {
    gpu.launch(
        count, [](Index1D i, int last, View<int> to) { to[i] += std::min(i, last); }, end, out);
  });
  recording.replay(count);
  recording.replay(1001);
  std::vector<int> expected(count);
  for (int i = 0; i < count; ++i) expected[i] = i + std::min(i, 1001);
  EXPECT_EQ(out.download(), expected);
}

TEST_P(Coarsening, ReachesTheEndOfTheLargestExtents) {
  if (gpu.device().properties().kind != DeviceKind::gpu)
    GTEST_SKIP() << "only a GPU is quick enough";
  const auto count_last = [&]<class Index>(Index extent) {
    auto visits = gpu.allocate<int>(3000);
    const auto visit = [](Index i, Index first, View<int> counts) {
      if (i + 1 > first) counts[i - first] += 1;
    };
    gpu.launch(extent, visit, extent - 1500, visits);
    std::vector<int> expected(1500, 1);
    expected.resize(3000);
    EXPECT_EQ(visits.download(), expected) << extent;
  };
  count_last(Index1D{INT32_MAX});
  count_last(Index1D{INT32_MAX - 16});
  count_last((LongIndex1D{1} << 31) + 701);
  count_last((LongIndex1D{1} << 32) + 701);
}

TEST_P(Coarsening, IsForLargeLaunchesOnAGpuUnlessAsked) {
  const auto source_with = [&](std::optional<bool> coarsen, int count) {
    Accelerator other = context.create_accelerator(GetParam(), {.coarsen = coarsen});
    auto out = other.allocate<int>(1);
    return other.load([](Index1D i, View<int> to) { to[i] = i; }).source(count, out);
  };
  const ScopedVariable unset("KILN_COARSEN", nullptr);
  const std::string plain = source_with(false, 1 << 20);
  const std::string coarse = source_with(true, 100);
  EXPECT_NE(coarse, plain);
  EXPECT_EQ(source_with({}, 100), plain);
  const bool is_gpu = gpu.device().properties().kind == DeviceKind::gpu;
  EXPECT_EQ(source_with({}, 1 << 20), is_gpu ? coarse : plain);
}

}  // namespace
}  // namespace kiln::testing
