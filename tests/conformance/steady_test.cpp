// Kernels that are compiled again for the sizes that stay the same from launch to launch.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <kiln/recording.hpp>
#include <limits>
#include <numeric>
#include <string_view>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

class SteadyVariants : public OnEachBackend {
 protected:
  void SetUp() override {
    constexpr std::array able{Backend::cuda, Backend::opencl, Backend::webgpu, Backend::cpu};
    if (std::ranges::count(able, GetParam()) == 0) GTEST_SKIP() << "this back end has none";
    open({.coarsen = true, .auto_specialize = true});
  }

  void open(const AcceleratorOptions& options) {
    const auto count = [this](LogTopic, std::string_view message) {
      if (message.find("steady variant") != std::string_view::npos) ++steady_variants;
    };
    gpu = Context({.log = count, .log_topics = std::vector{LogTopic::compile}})
              .create_accelerator(GetParam(), options);
  }

  /// Its log must not outlive the count.
  void TearDown() override { gpu = context.create_accelerator(GetParam()); }

  std::atomic<int> steady_variants = 0;
};
KILN_ON_EACH_BACKEND(SteadyVariants);

std::vector<int> numbers(int count) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<int>(i * 2654435761U >> 22) - 500;
  return values;
}

void multiply(Index1D i, View<const int> a, View<const int> b, View<int> c, int columns,
              int depth) {
  int sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[i / columns * depth + k] * b[k * columns + i % columns];
  c[i] = sum;
}

TEST_P(SteadyVariants, MultiplyMatricesOfEachShape) {
  // The last ends within a row.
  for (const auto [count, columns, depth] :
       {std::array{64 * 9, 64, 70}, {37 * 22, 37, 3}, {37 * 22 - 5, 37, 3}}) {
    const std::vector<int> a = numbers(22 * depth), b = numbers(depth * columns);
    std::vector<int> expected(count);
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < depth; ++k)
        expected[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
    }
    auto c = gpu.allocate<int>(count);
    auto our_a = gpu.upload(a), our_b = gpu.upload(b);
    gpu.launch<multiply>(count, our_a, our_b, c, columns, depth);
    EXPECT_EQ(c.download(), expected) << count;
  }
  EXPECT_GT(steady_variants, 0);
}

TEST_P(SteadyVariants, ScatterTheRowsOfAProductWhoseLastTilesOverlap) {
  constexpr int width = 101, height = 10, depth = 40;
  const std::vector<int> in = numbers(depth * width);
  auto our_in = gpu.upload(in);
  auto order = gpu.upload({3, 0, 9, 1, 8, 2, 7, 4, 6, 5});
  auto out = gpu.allocate<int>(width * height);
  const auto product = [](Index2D at, auto a, auto places, auto to, int terms) {
    int sum = 0;
    for (int k = 0; k < terms; ++k) sum += a[at.y * terms + k] * a[k * width + at.x];
    to[places[places[at.y]] * width + at.x] += sum;
  };
  gpu.launch(
      Index2D{width, height},
      [=](Index2D at, View<const int> a, View<const int> places, View<int> to, int terms) {
        product(at, a, places, to, terms);
      },
      our_in, order, out, depth);
  const std::vector<int> places = order.download();
  std::vector<int> expected(width * height);
  for (int i = 0; i < width * height; ++i)
    product({i % width, i / width}, in.data(), places.data(), expected.data(), depth);
  EXPECT_EQ(out.download(), expected);
}

/// With `terms` known, the loop unrolls, and each function's operand is a constant.
void series(Index1D i, View<float> out, int terms) {
  constexpr float weights[] = {0.1F, 0.7F, 1.3F, 2.9F, 0.37F};
  float sum = 0.3F;
  for (int k = 0; k < terms; ++k) {
    const float x = weights[k] * 1.7F + 0.01F * static_cast<float>(k + 1);
    const float functions[] = {std::exp(x), std::log(x), std::sin(x),  std::pow(x, 2.2F),
                               1 / x,       rsqrt(x),    std::tanh(x), weights[k] * 0.3F + out[i]};
    sum = functions[i % 8] + weights[k] * sum;
  }
  out[i] = sum / static_cast<float>(terms);
}

TEST_P(SteadyVariants, GiveFloatsTheSameBits) {
  for (const bool fast_math : {false, true}) {
    const auto bits_with = [&](bool auto_specialize) {
      open({.fast_math = fast_math, .auto_specialize = auto_specialize});
      auto out = gpu.upload(std::vector<float>(16, 0.77F));
      for (const int terms : {1, 5}) gpu.launch<series>(16, out, terms);
      std::vector<std::uint32_t> bits;
      for (const float value : out.download()) bits.push_back(std::bit_cast<std::uint32_t>(value));
      return bits;
    };
    EXPECT_EQ(bits_with(true), bits_with(false)) << fast_math;
  }
}

void take_remainders(Index1D i, View<int> out, int divisor) { out[i] += i % divisor; }

TEST_P(SteadyVariants, ComeInTheBackgroundForValuesThatStay) {
  KILN_NEEDS_THREADS();
  constexpr int count = 1 << 16;
  open({.coarsen = true});
  auto out = gpu.allocate<int>(count);
  std::vector<int> expected(count);
  const auto launch = [&](int divisor, int indices) {
    gpu.launch<take_remainders>(indices, out, divisor);
    for (int i = 0; i < indices; ++i) expected[i] += i % divisor;
  };
  for (int divisor = 3; divisor < 23; ++divisor) launch(divisor, count - divisor);
  gpu.synchronize();
  EXPECT_EQ(steady_variants, 0);
  for (int launches = 0; launches < 30'000 && steady_variants == 0; ++launches) launch(32, count);
  for (int launches = 0; launches < 20; ++launches) launch(32, count);
  EXPECT_EQ(out.download(), expected);
  EXPECT_EQ(steady_variants, 1);
}

TEST_P(SteadyVariants, NeverComeWhenTurnedOff) {
  open({.auto_specialize = false});
  auto out = gpu.allocate<int>(1 << 16);
  for (int launches = 0; launches < 20; ++launches) gpu.launch<take_remainders>(1 << 16, out, 32);
  EXPECT_EQ(out.download()[37], 100);
  EXPECT_EQ(steady_variants, 0);
}

TEST_P(SteadyVariants, NameTheIndexOfAFault) {
  open({.checked = true, .coarsen = true, .auto_specialize = true});
  auto out = gpu.allocate<int>(16 * 9);
  gpu.launch(16 * 9, [view = out.view()](Index1D i) { view[i == 117 ? 999 : i] = i / 16; });
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>("thread 117"));
}

TEST_P(SteadyVariants, AreReplayedWithTheirOwnSizes) {
  auto out = gpu.allocate<int>(96);
  const auto twice = record(gpu, [&] {
    gpu.launch<take_remainders>(96, out, 32);
    gpu.launch<take_remainders>(95, out, 7);
  });
  twice.replay();
  twice.replay();
  const std::vector<int> sums = out.download();
  EXPECT_EQ(sums[40], 2 * (8 + 5));
  EXPECT_EQ(sums[95], 2 * 31);
}

TEST_P(SteadyVariants, KnowHowManyCountersAViewHas) {
  KILN_NEEDS(Feature::atomics);
  const std::vector<int> values = numbers(5000);
  auto in = gpu.upload(values);
  for (const int bins : {1, 10, 1000}) {
    auto counts = gpu.allocate<int>(bins + 2);
    auto sums = gpu.allocate<float>(bins);
    // It reaches before the view's start too.
    gpu.launch(
        5000, [bins, in = in.view(), to = counts.view().subview(2), sums = sums.view()](Index1D i) {
          atomic::add(to.data()[(in[i] + 500) % (bins + 2) - 2], 1);
          atomic::add(sums[(in[i] + 500) % bins], static_cast<float>(in[i]));
        });
    std::vector<int> expected_counts(bins + 2);
    std::vector<float> expected_sums(bins);
    for (const int value : values) {
      ++expected_counts[(value + 500) % (bins + 2)];
      expected_sums[(value + 500) % bins] += static_cast<float>(value);
    }
    EXPECT_EQ(counts.download(), expected_counts);
    EXPECT_EQ(sums.download(), expected_sums);
  }
}

// Mesa's software drivers end a thread's loops after 65,535 iterations in all, which is then a
// fault.
TEST_P(SteadyVariants, LoseNoCountAfterALongLoop) {
  for (const int steps : {65'404, 65'436, 65'460}) {
    auto counts = gpu.allocate<int>(4096);
    gpu.launch(256, [steps, to = counts.view()](Index1D i) {
      std::uint32_t state = i;
      for (int k = 0; k < steps; ++k) state = (state ^ state >> 13) * 2654435761U + 1;
      atomic::add(to[state >> 20], 1);
    });
    const std::vector<int> totals = counts.download();
    EXPECT_EQ(std::reduce(totals.begin(), totals.end()), 256) << steps;
  }
}

TEST_P(SteadyVariants, TouchNoCounterThatNoThreadComesTo) {
  KILN_NEEDS(Feature::atomics);
  auto in = gpu.upload(std::vector<float>(1000, 2.5F));
  auto most = gpu.allocate<float>(1);
  for (const std::int64_t place : {std::int64_t{-1} << 38, std::int64_t{0}}) {
    gpu.launch(1000, [place, from = in.view(), to = most.view()](Index1D i) {
      if (place >= 0) atomic::max(to.data()[place], from[i]);
    });
  }
  EXPECT_EQ(most.download()[0], 2.5F);
}

using Divisions = OnEachBackend;
KILN_ON_EACH_BACKEND(Divisions);

template <class T>
void expect_exact_divisions(Accelerator& gpu) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> numbers{1,
                               2,
                               3,
                               7,
                               641,
                               1 << 20,
                               T(-2),
                               T(-7),
                               Limits::max(),
                               Limits::max() / 3,
                               Limits::max() / 2 + 1,
                               Limits::min() + 1};
  auto in = gpu.upload(numbers);
  auto out = gpu.allocate<T>(4 * in.size());
  for (int which = 0; which < in.size(); ++which) {
    const T divisor = numbers[which];
    gpu.launch(in.size(), [=, from = in.view(), to = out.view()](Index1D i) {
      to[4 * i] = from[i] / divisor;
      to[4 * i + 1] = from[i] % divisor;
      to[4 * i + 2] = T(i) / divisor;
      to[4 * i + 3] = from[i] / from[which];
    });
    std::vector<T> expected;
    for (int i = 0; i < in.size(); ++i) {
      expected.insert(expected.end(), {T(numbers[i] / divisor), T(numbers[i] % divisor),
                                       T(T(i) / divisor), T(numbers[i] / divisor)});
    }
    EXPECT_EQ(out.download(), expected) << divisor;
  }
}

TEST_P(Divisions, ByAnArgumentAreExact) {
  expect_exact_divisions<std::int32_t>(gpu);
  expect_exact_divisions<std::uint32_t>(gpu);
  expect_exact_divisions<std::int64_t>(gpu);
  expect_exact_divisions<std::uint64_t>(gpu);
}

}  // namespace
}  // namespace kiln::testing
