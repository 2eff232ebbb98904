// What waits, faults and buffers owe to the work of other streams.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <kiln/recording.hpp>
#include <list>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

constexpr int count = 64;

void fill(Index1D i, View<int> values, int value) { values[i] = value; }
void fill_from(Index1D i, View<int> values, int first, int step) { values[first + i * step] = 1; }
void add(Index1D i, View<int> from, View<int> to) { to[i] += from[i]; }

void fill_or_fail(Index1D i, View<int> values) {
  if (i == 2) std::abort();
  values[i] = 7;
}

void churn(Index1D i, View<std::uint32_t> state) {
  for (int step = 0; step < 50'000; ++step) state[i] = (state[i] ^ state[i] >> 7) * 1664525 + 1;
}

void keep_busy(Queue& queue) {
  auto state = queue.allocate<std::uint32_t>(1);
  for (int part = 0; part < 10; ++part) queue.launch<churn>(1, state);
}

class Order : public OnEachBackend {
 protected:
  static std::string errors_printed_by(auto action) {
    ::testing::internal::CaptureStderr();
    action();
    return ::testing::internal::GetCapturedStderr();
  }

  Stream first = gpu.create_stream();
  Stream second = gpu.create_stream();
  Buffer<int> values = gpu.allocate<int>(count);
};
KILN_ON_EACH_BACKEND(Order);

TEST_P(Order, AFaultReachesAWaitThatFollowsItThroughEvents) {
  const Event before = gpu.record_event();
  gpu.launch<fill_or_fail>(count, values);
  first.wait_for(before);
  first.synchronize();
  first.wait_for(gpu.record_event());
  second.wait_for(first.record_event());
  EXPECT_THAT([&] { (void)second.download(values); }, throws<KernelFault>("fill_or_fail"));
  for (Queue* queue : std::vector<Queue*>{&gpu, &first, &second}) queue->synchronize();
}

TEST_P(Order, AFaultOutlivesItsStream) {
  gpu.create_stream().launch<fill_or_fail>(count, values);
  EXPECT_THROW(first.synchronize(), KernelFault);
  gpu.synchronize();
}

TEST_P(Order, AFaultReachesItsBuffersOwnDownload) {
  first.launch<fill_or_fail>(count, values);
  gpu.synchronize();
  EXPECT_THROW((void)values.download(), KernelFault);
  first.synchronize();
}

TEST_P(Order, AFaultCrossesToAnotherAccelerator) {
  for (const Backend backend : {GetParam(), fallback_backend}) {
    Accelerator other = context.create_accelerator(backend);
    auto there = other.allocate<int>(count);
    gpu.launch<fill_or_fail>(count, values);
    EXPECT_THROW((other.copy(values, there), other.synchronize()), KernelFault);
    gpu.launch<fill_or_fail>(count, values);
    other.copy_async(values, there);
    EXPECT_THROW((void)there.download(), KernelFault);
    gpu.synchronize();
  }
}

TEST_P(Order, AFaultReachesEachWaitThatIsUnderWay) {
  gpu.launch<fill_or_fail>(count, values);
  auto one = values.download_async();
  auto two = values.download_async();
  EXPECT_THROW(run(std::move(two)), KernelFault);
  EXPECT_THROW(run(std::move(one)), KernelFault);
  gpu.synchronize();
}

TEST_P(Order, AFaultThatLeavesADroppedCoroutineGoesToTheNextWait) {
  const auto step = [&]() -> Task<> {
    gpu.launch<fill_or_fail>(count, values);
    co_await gpu.synchronize_async();
  };
  step();
  run(first.synchronize_async());
  EXPECT_THROW(gpu.synchronize(), KernelFault);
  gpu.synchronize();
}

TEST_P(Order, WhatNobodyReceivesIsPrinted) {
  if (in_page) GTEST_SKIP() << "a page cannot capture its own output";
  EXPECT_THAT(errors_printed_by([&] {
                Accelerator brief = context.create_accelerator(GetParam());
                auto own = brief.allocate<int>(count);
                brief.create_stream().launch<fill_or_fail>(count, own);
              }),
              HasSubstr("fill_or_fail"));
  const auto raise = []() -> Task<> {
    throw std::runtime_error("unheard of");
    co_return;
  };
  EXPECT_THAT(errors_printed_by([&] { raise(); }), HasSubstr("unheard of"));
  EXPECT_EQ(errors_printed_by([&] { EXPECT_THROW(run(raise()), std::runtime_error); }), "");
}

TEST_P(Order, ABuffersOwnCopiesAreInOrderWithEveryStream) {
  keep_busy(first);
  first.launch<fill>(count, values, 1);
  EXPECT_THAT(values.download(), Each(1));

  auto sums = second.allocate<int>(count);
  keep_busy(second);
  second.launch<add>(count, values, sums);
  keep_busy(gpu);
  values.upload_async(std::vector<int>(count, 10));
  auto uploaded = values.download_async();
  second.launch<add>(count, values, sums);
  second.launch<fill>(count, values, 5);
  EXPECT_THAT(sums.download(), Each(11));
  EXPECT_THAT(run(std::move(uploaded)), Each(10));

  Recording<> again = record(first, [&] { first.launch<fill>(count, values, 6); });
  EXPECT_THAT(values.download(), Each(5));
  keep_busy(first);
  again.replay();
  EXPECT_THAT(values.download(), Each(6));
}

TEST_P(Order, TheLaterOfTwoDownloadsLandsLast) {
  const auto check = [&](auto& range, Layout layout) {
    const auto older = gpu.upload(std::vector<int>(count, 1), {8, 8}, layout);
    const auto newer = gpu.upload(std::vector<int>(count, 2), {8, 8}, layout);
    keep_busy(first);
    const Task<> one = first.copy_async(older, range);
    second.wait_for(first.record_event());
    const Task<> two = second.copy_async(newer, range);
    second.synchronize();
    first.synchronize();
    EXPECT_THAT(range, Each(2));
  };
  std::vector<int> plain(count);
  std::list<int> linked(count);
  auto pinned = gpu.allocate_pinned<int>(count);
  check(plain, Layout::row_major);
  check(linked, Layout::row_major);
  check(pinned, Layout::row_major);
  check(pinned, Layout::column_major);
}

TEST_P(Order, AnUploadSeesTheDownloadOfAnotherAccelerator) {
  Accelerator other = context.create_accelerator(GetParam());
  std::vector<int> between(count);
  keep_busy(gpu);
  gpu.launch<fill>(count, values, 3);
  const Task<> download = values.download_async(between);
  EXPECT_THAT(other.upload(between).download(), Each(3));
}

TEST_P(Order, ADroppedDownloadLeavesItsRangeAlone) {
  std::vector<int> plain(count);
  std::list<int> linked(count);
  keep_busy(gpu);
  values.download_async(plain);
  values.download_async(linked);
  std::ranges::fill(plain, 1);
  std::ranges::fill(linked, 1);
  gpu.synchronize();
  EXPECT_THAT(plain, Each(1));
  EXPECT_THAT(linked, Each(1));
}

class CheckedOrder : public OnEachBackend {
 protected:
  Accelerator checked = context.create_accelerator(GetParam(), {.checked = true});
  Stream stream = checked.create_stream();
  Buffer<int> values = checked.allocate<int>(count);
  Buffer<int> sums = checked.allocate<int>(count);
  const View<int> all = values.view();
};
KILN_ON_EACH_BACKEND(CheckedOrder);

TEST_P(CheckedOrder, RefusesConflictsUntilAnEventOrAWaitPartsThem) {
  const auto refuses = throws<InvalidArgument>("another queue", "fill' writes", "wait_for");
  checked.launch<fill>(count, all, 1);
  EXPECT_THAT([&] { stream.launch<add>(count, all, sums); }, refuses);
  EXPECT_THAT([&] { (void)stream.download(all.subview(30, 1)); }, refuses);
  EXPECT_THAT([&] { stream.copy(sums, all); }, refuses);
  Recording<> later = record(stream, [&] { stream.launch<add>(count, all, sums); });
  EXPECT_THAT([&] { later.replay(); }, refuses);

  stream.wait_for(checked.record_event());
  later.replay();
  EXPECT_THAT([&] { checked.launch<fill>(count, all, 2); }, throws<InvalidArgument>("add' reads"));
  stream.synchronize();
  checked.launch<fill>(count, all, 2);
  EXPECT_THAT(sums.download(), Each(1));
}

TEST_P(CheckedOrder, AllowsSharedReadsAndPartsThatDoNotMeet) {
  auto more_sums = checked.allocate<int>(count);
  checked.launch<add>(count, all, sums);
  stream.launch<add>(count, all, more_sums);
  for (const auto& [start, step] : {std::pair(count / 2, 1), {1, 2}}) {
    values.upload(std::vector<int>(count));
    checked.launch<fill_from>(count / 2, all, 0, step);
    stream.launch<fill_from>(count / 2, all, start, step);
    EXPECT_THAT(values.download(), Each(1));
  }
  const View2D<int> grid = all.as_2d({2, count / 2});
  checked.copy(std::vector<int>(count / 2, 3), grid.column(0));
  stream.copy(std::vector<int>(count / 2, 3), grid.column(1));
  EXPECT_THAT(values.download(), Each(3));
}

}  // namespace
}  // namespace kiln::testing
