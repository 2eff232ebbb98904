#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/recording.hpp>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

using Recordings = OnEachBackend;
KILN_ON_EACH_BACKEND(Recordings);

constexpr int count = 300;

void add(Index1D i, int amount, View<int> values) { values[i] += amount; }
void add_all(Index1D i, View<const int> from, View<int> to) { to[i] += from[i]; }

TEST_P(Recordings, RunNothingUntilEachReplay) {
  auto values = gpu.allocate<int>(count);
  const auto add_three = gpu.load<add>();
  Recording<> work = record(gpu, [&] {
    gpu.launch<add>(count, 2, values);
    gpu.launch<add>(0, 100, values);
    add_three(count, 3, values);
  });
  EXPECT_THAT(values.download(), Each(0));
  work.replay();
  gpu.launch<add>(count, 100, values);
  work.replay();

  const Recording<> moved = std::move(work);
  moved.replay();
  EXPECT_THAT(values.download(), Each(115));
  EXPECT_THAT([] { Recording<>().replay(); }, throws<InvalidArgument>("holds nothing"));
  record(gpu, [] {}).replay();
}

struct alignas(32) Line {
  int slope;
  int start;
};

TEST_P(Recordings, TakeNewValuesAsArgumentsAndCaptures) {
  auto values = gpu.allocate<int>(3);
  const auto work =
      record(gpu, [&](Parameter<char> amount, Parameter<Line> line, const Parameter<float>& scale) {
        gpu.launch<add>(3, amount, values);
        gpu.launch(3, [=, view = values.view()](Index1D i) {
          view[i] =
              static_cast<int>(scale * static_cast<float>(view[i])) + line->slope * i + line->start;
        });
      });
  work.replay(1, {10, 0}, 2.F);
  work.replay(0, {0, 0}, 1.F);
  work.replay(0, {0, 0}, 1.F);
  work.replay(2, {0, 100}, 0.5F);
  EXPECT_THAT(values.download(), ElementsAre(102, 107, 112));
}

TEST_P(Recordings, TakeArgumentsOfAnySize) {
  using Table = std::array<int, 1500>;
  Table table{};
  table.back() = 7;
  auto values = gpu.allocate<int>(1);
  const auto work = record(gpu, [&](Parameter<Table> given) {
    gpu.launch(1, [=, view = values.view()](Index1D i) {
      view[i] += table[1499 - i] * given.value()[1499 - i];
    });
  });
  work.replay(table);
  table.back() = 1;
  work.replay(table);
  EXPECT_THAT(values.download(), ElementsAre(56));
}

TEST_P(Recordings, CopyWithinTheDeviceAndWhatWasUploaded) {
  auto row = gpu.upload({1, 2, 3, 4});
  auto matrix = gpu.allocate<int>({2, 3}, Layout::column_major);
  std::vector<int> host{1, 2, 3, 4};
  const auto work = record(gpu, [&] {
    gpu.copy(row.view().subview(0, 3), row.view().subview(1));
    gpu.copy(host, matrix.view().subview({0, 0}, {2, 2}));
    gpu.copy(row.view().subview(2), matrix.view().row(2));
  });
  host = {};
  work.replay();
  matrix.upload(std::vector<int>(6));
  work.replay();
  EXPECT_THAT(row.download(), ElementsAre(1, 1, 1, 2));
  EXPECT_THAT(matrix.download(), ElementsAre(1, 2, 3, 4, 1, 2));
}

TEST_P(Recordings, CopyPinnedArraysAtEachReplay) {
  auto in = gpu.allocate_pinned<int>(count);
  auto out = gpu.allocate_pinned<int>(count);
  Task<> copied;
  const auto work = record(gpu, [&] {
    auto values = gpu.allocate_for_overwrite<int>(count);
    gpu.copy_async(in, values);
    gpu.launch<add>(count, 1, values);
    copied = gpu.copy_async(values, out);
  });
  for (const int value : {10, 20}) {
    std::ranges::fill(in, value);
    work.replay();
    gpu.synchronize();
    EXPECT_THAT(out, Each(value + 1));
  }
  EXPECT_THAT([&] { run(std::move(copied)); }, throws<InvalidArgument>("cannot be recorded"));
}

TEST_P(Recordings, KeepTheirOwnBuffersAndClearThemEachTime) {
  auto sums = gpu.allocate<int>(count);
  auto total = gpu.allocate<int>(1);
  Buffer<int> result;
  auto work = record(gpu, [&](Parameter<int> amount) {
    result = gpu.allocate<int>(count);
    for (int round = 0; round < 20; ++round) {
      auto scratch = gpu.allocate<int>(count);
      gpu.launch<add>(count, amount, scratch);
      gpu.launch<add_all>(count, scratch, result);
    }
    gpu.launch<add_all>(count, result, sums);
    reduce_into(gpu, sums, total);
  });
  EXPECT_THAT(result.download(), Each(0));
  const auto bystander = gpu.allocate<int>(count);
  work.replay(1);
  work.replay(2);
  EXPECT_THAT(result.download(), Each(40));
  result = {};
  work.replay(3);
  work = {};
  EXPECT_LT(gpu.pooled_bytes(), 10 * count * std::int64_t{sizeof(int)}) << "scratch is shared";
  EXPECT_THAT(total.download(), ElementsAre(120 * count));
  EXPECT_THAT(bystander.download(), Each(0));
}

/// Shaders reach fewer buffers than this at once, so theirs move.
TEST_P(Recordings, FollowBuffersThatOtherLaunchesPack) {
  constexpr int many = 40;
  using Views = std::array<View<const int>, many>;
  const auto add_each = [](Index1D i, const Views& views, View<int> to) {
    for (const View<const int>& view : views) to[i] += view[i];
  };
  std::vector<Buffer<int>> buffers(many);
  for (Buffer<int>& buffer : buffers) buffer = gpu.upload({1});
  Views views;
  std::ranges::transform(buffers, views.begin(), [](auto& buffer) { return buffer.view(); });
  auto sum = gpu.allocate<int>(1);
  const auto small = record(gpu, [&](Parameter<int> amount) {
    auto scratch = gpu.allocate<int>(1);
    gpu.launch<add>(1, amount, scratch);
    gpu.launch<add_all>(1, scratch, buffers[0]);
  });
  small.replay(1);
  const auto large = record(gpu, [&] { gpu.launch(1, add_each, views, sum); });
  for (int round = 0; round < 2; ++round) {
    small.replay(10);
    large.replay();
  }
  EXPECT_THAT(sum.download(), ElementsAre(2 * many + 11 + 21));
}

TEST_P(Recordings, OutliveTheirAcceleratorAndAreProfiled) {
  Buffer<int> values;
  Recording<int> work;
  {
    Accelerator profiled = context.create_accelerator(GetParam(), {.profile = true});
    values = profiled.allocate<int>(count);
    work = record(profiled, [&](Parameter<int> amount) {
      profiled.launch<add>(count, amount, values);
      profiled.launch<add>(count, 1, values);
    });
    work.replay(10);
    work.replay(20);
    EXPECT_THAT(profiled.take_profile().table, ::testing::HasSubstr("         4 "));
  }
  work.replay(30);
  work = {};
  EXPECT_THAT(values.download(), Each(63));
  ::testing::internal::CaptureStderr();
  values = {};
  const std::string report = ::testing::internal::GetCapturedStderr();
  // A page closes the accelerator only at a later turn of its event loop.
  if (!in_page) EXPECT_THAT(report, ::testing::HasSubstr("kiln profile"));
}

TEST_P(Recordings, ReportFaultsAndPrint) {
  const auto checking = record(gpu, [&](Parameter<int> value) {
    gpu.launch(1, [=](Index1D) {
      if (value < 0) throw std::runtime_error("negative");
    });
  });
  const auto printing = record(gpu, [&](Parameter<int> value) {
    gpu.launch(1, [](Index1D, int number) { std::printf("<%d>", number); }, value);
  });
  ::testing::internal::CaptureStdout();
  for (const int value : {1, 2}) {
    checking.replay(-value);
    printing.replay(value);
    EXPECT_THROW(gpu.synchronize(), KernelFault);
    checking.replay(value);
    EXPECT_NO_THROW(gpu.synchronize());
  }
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "<1><2>");
}

TEST_P(Recordings, RefuseWhatTheHostWouldHearBackFrom) {
  auto values = gpu.allocate<int>(1);
  const Event event = gpu.record_event();
  const auto other = record(gpu, [] {});
  const std::vector<std::function<void()>> mistakes{
      [&] { gpu.synchronize(); },       [&] { (void)gpu.synchronize_async(); },
      [&] { (void)values.download(); }, [&] { (void)values.download_async(); },
      [&] { gpu.wait_for(event); },     [&] { (void)gpu.record_event(); },
      [&] { other.replay(); }};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { (void)record(gpu, [&] { mistake(); }); },
                throws<InvalidArgument>("cannot be recorded"));
  }
  gpu.launch<add>(1, 1, values);
  EXPECT_THAT(values.download(), ElementsAre(1));
}

TEST_P(Recordings, RefuseParametersOutsideTheirKernels) {
  auto values = gpu.allocate<int>(1);
  Stream stream = gpu.create_stream();
  std::optional<Parameter<int>> escaped;
  const auto work = record(gpu, [&](Parameter<int> amount) {
    escaped = amount;
    EXPECT_THAT([&] { gpu.launch<add>(amount, 1, values); }, throws<InvalidArgument>("no value"));
    EXPECT_THAT([&] { stream.launch<add>(1, amount, values); }, throws<InvalidArgument>("outside"));
  });
  const auto use = [&] { gpu.launch<add>(1, *escaped, values); };
  EXPECT_THAT(use, throws<InvalidArgument>("outside its recording"));
  EXPECT_THAT([&] { (void)record(gpu, use); }, throws<InvalidArgument>("outside its recording"));
}

TEST_P(Recordings, RunNothingOnceABufferIsFreed) {
  auto kept = gpu.allocate<int>(count);
  auto freed = gpu.allocate<int>(count);
  const auto work = record(gpu, [&] {
    gpu.launch<add>(count, 1, kept);
    gpu.launch<add>(count, 1, freed);
  });
  work.replay();
  freed = {};
  const auto successor = gpu.allocate<int>(count);
  EXPECT_THAT([&] { work.replay(); }, throws<InvalidArgument>("1200 bytes that has been freed"));
  EXPECT_THAT(kept.download(), Each(1));
  EXPECT_THAT(successor.download(), Each(0));
}

TEST_P(Recordings, LeaveOtherThreadsAloneAndServeThemAll) {
  KILN_NEEDS_THREADS();
  auto values = gpu.allocate<int>(count);
  const auto work = record(gpu, [&](Parameter<int> amount) {
    std::thread([&] { gpu.launch<add>(count, 1000, values); }).join();
    gpu.launch<add>(count, amount, values);
  });
  std::vector<std::thread> threads;
  for (int amount = 1; amount <= 4; ++amount) {
    threads.emplace_back([&, amount] {
      for (int round = 0; round < 20; ++round) work.replay(amount);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(values.download(), Each(1200));
}

}  // namespace
}  // namespace kiln::testing
