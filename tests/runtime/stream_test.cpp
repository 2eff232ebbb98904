#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr int count = 1 << 14;

class Streams : public OnEachBackend {
 protected:
  Stream stream = gpu.create_stream();
};
KILN_ON_EACH_BACKEND(Streams);

void increment(Index1D i, View<int> values) { ++values[i]; }

void add(Index1D i, View<const int> from, View<int> to) { to[i] += from[i]; }

void fail(Index1D /*i*/) { throw std::runtime_error("no"); }

void churn(Index1D i, View<std::uint32_t> state) {
  for (int step = 0; step < 50'000; ++step) state[i] = (state[i] ^ state[i] >> 7) * 1664525 + 1;
}

/// Where work is asynchronous, what follows this is still queued when the host has gone on.
void keep_busy(Queue& queue) {
  auto state = queue.allocate<std::uint32_t>(1);
  // In parts, since Mesa ends a shader's loops after 65,535 rounds.
  for (int part = 0; part < 20; ++part) queue.launch<churn>(1, state);
}

TEST_P(Streams, RunTheirWorkInOrder) {
  auto values = stream.upload(std::vector<int>(count, 1));
  auto sums = stream.allocate<int>(count);
  keep_busy(stream);
  stream.launch<add>(count, values, sums);
  values.upload_async(std::vector<int>(count, 10));
  stream.launch<add>(count, values, sums);
  stream.copy(sums, values);
  stream.launch<add>(count, values, sums);
  stream.flush();
  EXPECT_THAT(sums.download(), Each(22));
}

TEST_P(Streams, WaitForEachOthersEvents) {
  auto values = gpu.upload(std::vector<int>(count, 1));
  auto sums = gpu.allocate<int>(count);
  for (int round = 0; round < 3; ++round) {
    keep_busy(gpu);
    gpu.launch<increment>(count, values);
    stream.wait_for(gpu.record_event());
    keep_busy(stream);
    stream.launch<add>(count, values, sums);
    gpu.wait_for(stream.record_event());
  }
  EXPECT_THAT(sums.download(), Each(2 + 3 + 4));
}

TEST_P(Streams, SeeTheZerosOfANewBufferWithNoEvent) {
  keep_busy(gpu);
  auto values = gpu.allocate<int>(count);
  stream.launch<increment>(count, values);
  stream.synchronize();
  EXPECT_THAT(values.download(), Each(1));
}

TEST_P(Streams, GoOnUsingABufferThatWasFreed) {
  auto sums = stream.allocate<int>(count);
  for (int round = 0; round < 5; ++round) {
    const auto ones = gpu.upload(std::vector<int>(count, 1));
    const auto other = gpu.upload(std::vector<int>(count, 1000));
    keep_busy(stream);
    stream.launch<add>(count, ones, sums);
  }
  EXPECT_THAT(sums.download(), Each(5));
}

TEST_P(Streams, RunKernelObjectsAndKeepTheirFaultsApart) {
  const auto kernel = gpu.load<fail>();
  kernel.on(stream)(1);
  gpu.synchronize();
  EXPECT_THAT([&] { stream.synchronize(); }, throws<KernelFault>("fail"));
  stream.synchronize();
}

TEST_P(Streams, HaveEventsThatTheHostPollsAndWaitsFor) {
  keep_busy(stream);
  const Event polled = stream.record_event();
  while (!polled.is_complete()) std::this_thread::yield();

  const Event before = stream.record_event();
  stream.launch<fail>(1);
  const Event after = stream.record_event();
  run(before.wait_async());
  EXPECT_TRUE(before.is_complete());
  EXPECT_THROW(after.wait(), KernelFault);
  after.wait();
}

TEST_P(Streams, HaveEventsThatMeasureTime) {
  const Event start = gpu.record_event();
  keep_busy(gpu);
  const Event middle = gpu.record_event();
  stream.wait_for(middle);
  keep_busy(stream);
  const Event end = stream.record_event();
  EXPECT_GT(middle.seconds_since(start), 0);
  EXPECT_GT(end.seconds_since(start), middle.seconds_since(start));
  EXPECT_EQ(start.seconds_since(start), 0);
}

TEST_P(Streams, RefuseEventsThatTheyCannotUse) {
  const Event foreign = context.create_accelerator(GetParam()).record_event();
  EXPECT_THAT([&] { stream.wait_for(foreign); }, throws<InvalidArgument>("another accelerator"));
  EXPECT_THROW((void)gpu.record_event().seconds_since(foreign), InvalidArgument);
  EXPECT_THAT([&] { stream.wait_for(Event()); }, throws<InvalidArgument>("never recorded"));
  foreign.wait();
}

TEST_P(Streams, CopyPartsOfPinnedArrays) {
  auto pinned = gpu.allocate_pinned<int>(6);
  static_assert(std::ranges::contiguous_range<decltype(pinned)>);
  EXPECT_THAT(pinned, ElementsAre(0, 0, 0, 0, 0, 0));
  std::iota(pinned.begin(), pinned.end(), 1);

  auto values = gpu.allocate<int>(3);
  keep_busy(stream);
  stream.copy_async(std::span(pinned).first(3), values);
  stream.launch<increment>(3, values);
  stream.copy_async(values, std::span(pinned).last(3));
  stream.record_event().wait();
  EXPECT_THAT(pinned, ElementsAre(1, 2, 3, 2, 3, 4));

  EXPECT_TRUE(gpu.allocate_pinned<int>(0).empty());
  EXPECT_THROW((void)gpu.allocate_pinned<int>(-1), InvalidArgument);
  EXPECT_THROW((void)gpu.allocate_pinned<int>(std::int64_t{1} << 62), OutOfMemory);
}

TEST_P(Streams, UploadWhatAnEarlierDownloadIsStillToBring) {
  auto pinned = gpu.allocate_pinned<int>(6);
  std::vector<int> plain(6);
  for (const std::span<int> host : {std::span<int>(pinned), std::span<int>(plain)}) {
    for (const Layout layout : {Layout::row_major, Layout::column_major}) {
      std::ranges::fill(host, 9);
      auto from = gpu.upload(std::vector{1, 2, 3, 4}, {2, 2}, layout);
      auto to = gpu.allocate<int>({2, 2}, layout);
      auto all = gpu.allocate<int>(6);
      keep_busy(gpu);
      gpu.copy_async(from, host.first(4));
      gpu.launch<increment>(4, from.view().flat());
      gpu.copy_async(from.view().row(0), host.subspan(3, 2));
      stream.wait_for(gpu.record_event());
      stream.copy_async(host.last(4), to);
      gpu.copy(host, all);
      EXPECT_THAT(stream.download(to), ElementsAre(3, 2, 3, 9));
      EXPECT_THAT(all.download(), ElementsAre(1, 2, 3, 2, 3, 9));
      EXPECT_THAT(host, ElementsAre(1, 2, 3, 2, 3, 9));
    }
  }
}

TEST_P(Streams, GoOnUsingAPinnedArrayThatWasDestroyed) {
  auto values = stream.allocate<int>(count);
  Accelerator other = context.create_accelerator(GetParam());
  for (Accelerator* owner : {&gpu, &other}) {
    {
      auto from = owner->allocate_pinned<int>(count);
      auto to = owner->allocate_pinned<int>(count);
      std::ranges::fill(from, 7);
      keep_busy(stream);
      values.upload_async(from);
      values.download_async(to);
    }
    const auto later = owner->allocate_pinned<int>(count);
    EXPECT_THAT(values.download(), Each(7));
    EXPECT_THAT(later, Each(0));
  }
}

/// The flag comes from a copy that is queued after this is launched, and only if the host has not
/// blocked and the copy overlaps the kernel.
void watch_flag(Index1D /*i*/, View<int> flag, View<int> seen, int attempts) {
  for (int attempt = 0; attempt < attempts && seen[0] == 0; ++attempt) {
    seen[0] = std::atomic_ref(flag[0]).load(std::memory_order_acquire);
  }
}

TEST_P(Streams, OverlapCopiesWithKernelsAndNeverBlockTheHost) {
  if (GetParam() != Backend::cuda) GTEST_SKIP() << "only cuda promises that work overlaps";
  auto flag = gpu.allocate<int>(1);
  auto seen = gpu.allocate<int>(1);
  auto spare = gpu.allocate<int>(1);
  auto one = gpu.allocate_pinned<int>(1);
  one[0] = 1;
  gpu.launch<watch_flag>(1, flag, seen, 1);
  run(seen.download_async());  // The kernel is now compiled, and there is memory to stage in.

  gpu.launch<watch_flag>(1, flag, seen, 10'000'000);
  EXPECT_FALSE(gpu.record_event().is_complete());
  spare = {};
  run(stream.synchronize_async());
  stream.copy_async(one, flag);
  EXPECT_THAT(run(seen.download_async()), ElementsAre(1));
}

TEST_P(Streams, ServeManyThreadsAtOnce) {
  KILN_NEEDS_THREADS();
  constexpr int size = 256;
  constexpr int rounds = 40;
  auto shared = gpu.allocate<int>(size);
  const auto work = [&] {
    Stream own = gpu.create_stream();
    auto sums = own.allocate<int>(size);
    auto ones = gpu.allocate_pinned<int>(size);
    std::ranges::fill(ones, 1);
    for (int round = 0; round < rounds; ++round) {
      auto term = stream.allocate<int>(size);
      term.upload_async(ones);
      own.wait_for(stream.record_event());
      own.launch<add>(size, term, sums);
      gpu.launch<increment>(size, shared);
      if (round % 8 == 0) gpu.synchronize();
    }
    EXPECT_THAT(run(sums.download_async()), Each(rounds));
  };
  std::array<std::thread, 4> threads;
  for (auto& thread : threads) thread = std::thread(work);
  for (auto& thread : threads) thread.join();
  EXPECT_THAT(shared.download(), Each(rounds * int{threads.size()}));
}

template <class T>
std::shared_ptr<void> boxed(T& object) {
  return std::make_shared<T>(std::move(object));
}

TEST_P(Streams, AndAllOtherObjectsMayBeDestroyedInAnyOrder) {
  constexpr int kinds = 8;
  for (int last = 0; last < kinds; ++last) {
    for (const int direction : {1, kinds - 1}) {
      Context its_context;
      Accelerator accelerator = its_context.create_accelerator(GetParam());
      Stream its_stream = accelerator.create_stream();
      auto values = its_stream.allocate<int>(count);
      auto pinned = accelerator.allocate_pinned<int>(count);
      auto kernel = its_stream.load<increment>();
      kernel(count, values);
      std::vector<int> result(count);
      values.download_async(result);
      Task<> copying = values.download_async(pinned);
      Event event = its_stream.record_event();

      std::array<std::shared_ptr<void>, kinds> objects{
          boxed(its_context), boxed(accelerator), boxed(its_stream), boxed(values),
          boxed(pinned),      boxed(kernel),      boxed(copying),    boxed(event)};
      for (int step = 1; step <= kinds; ++step)
        objects.at((last + step * direction) % kinds).reset();
      EXPECT_THAT(result, Each(1));
    }
  }
}

}  // namespace
}  // namespace kiln::testing
