#include <array>
#include <list>
#include <memory>
#include <span>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

using Tasks = OnEachBackend;
KILN_ON_EACH_BACKEND(Tasks);

void increment(Index1D i, View<int> values) { ++values[i]; }

void fail(Index1D /*i*/) { throw std::runtime_error("no"); }

Task<int> value_after_a_wait(Queue& queue, int value) {
  co_await queue.synchronize_async();
  co_return value;
}

Task<> count_around_a_wait(Queue& queue, int& steps) {
  ++steps;
  co_await queue.synchronize_async();
  ++steps;
}

Task<std::unique_ptr<int>> at_once(int value) { co_return std::make_unique<int>(value); }

Task<int> depth_of(int levels) { co_return levels == 0 ? 0 : 1 + co_await depth_of(levels - 1); }

TEST_P(Tasks, StartAtOnceAndGoOnInRun) {
  int steps = 0;
  Task<> task = count_around_a_wait(gpu, steps);
  EXPECT_EQ(steps, 1);
  run(std::move(task));
  EXPECT_EQ(steps, 2);
}

TEST_P(Tasks, FinishWhenDropped) {
  int steps = 0;
  count_around_a_wait(gpu, steps);
  EXPECT_EQ(*run(at_once(7)), 7);
  EXPECT_EQ(steps, 2);
}

TEST_P(Tasks, GoOnOnTheThreadInRun) {
  KILN_NEEDS_THREADS();
  const auto where = [&]() -> Task<std::thread::id> {
    co_await gpu.synchronize_async();
    co_await value_after_a_wait(gpu, 0);
    co_return std::this_thread::get_id();
  };
  EXPECT_EQ(run(where()), std::this_thread::get_id());
  auto started_here = where();
  std::thread([&] { EXPECT_EQ(run(std::move(started_here)), std::this_thread::get_id()); }).join();
}

TEST_P(Tasks, RunOnManyThreadsAtOnce) {
  KILN_NEEDS_THREADS();
  const auto count = [&]() -> Task<std::vector<int>> {
    auto values = gpu.allocate<int>(100);
    for (int round = 0; round < 50; ++round) {
      gpu.launch<increment>(100, values);
      co_await gpu.synchronize_async();
    }
    co_return co_await values.download_async();
  };
  std::array<std::thread, 4> threads;
  for (auto& thread : threads) thread = std::thread([&] { EXPECT_THAT(run(count()), Each(50)); });
  for (auto& thread : threads) thread.join();
}

TEST_P(Tasks, RefuseToAwaitAnotherThreadsCoroutine) {
  KILN_NEEDS_THREADS();
  const auto await = [](Task<int> task) -> Task<int> { co_return co_await task; };
  auto task = value_after_a_wait(gpu, 1);
  std::thread([&] {
    EXPECT_THAT([&] { run(await(std::move(task))); }, throws<InvalidArgument>("another thread"));
  }).join();
  run(gpu.synchronize_async());
}

TEST_P(Tasks, MayCallRun) {
  const auto outer = [&]() -> Task<int> {
    const int first = co_await value_after_a_wait(gpu, 1);
    co_return first + run(value_after_a_wait(gpu, 2));
  };
  EXPECT_EQ(run(outer()), 3);
}

TEST_P(Tasks, PassExceptionsToTheirAwaiters) {
  const auto inner = [&]() -> Task<> {
    co_await gpu.synchronize_async();
    throw std::out_of_range("inner");
  };
  const auto outer = [&]() -> Task<> { co_await inner(); };
  EXPECT_THAT([&] { run(outer()); }, throws<std::out_of_range>("inner"));
}

TEST_P(Tasks, CanBeAwaitedOnlyOnce) {
  const auto twice = [&]() -> Task<> {
    auto task = gpu.synchronize_async();
    co_await task;
    co_await task;
  };
  EXPECT_THAT([&] { run(twice()); }, throws<InvalidArgument>("awaited already"));
}

TEST_P(Tasks, InLongChainsNeedNoStack) {
  constexpr int length = 200'000;
  const auto one_more = [](Task<int> earlier) -> Task<int> { co_return co_await earlier + 1; };
  Task<int> chain = value_after_a_wait(gpu, 0);
  for (int link = 0; link < length; ++link) chain = one_more(std::move(chain));
  EXPECT_EQ(run(std::move(chain)), length);

  const auto loop = [&]() -> Task<int> {
    int sum = 0;
    for (int round = 0; round < length; ++round) sum += *co_await at_once(1);
    co_return sum;
  };
  EXPECT_EQ(run(loop()), length);
  EXPECT_EQ(run(depth_of(length)), length);
}

TEST_P(Tasks, OpenAccelerators) {
  const Context made = run(Context::create_async({.backend = GetParam()}));
  EXPECT_EQ(run(made.create_accelerator_async()).backend(), GetParam());
  EXPECT_EQ(run(made.create_accelerator_async(fallback_backend)).backend(), fallback_backend);
  EXPECT_EQ(run(made.create_accelerator_async(gpu.device(), {.checked = true})).device(),
            gpu.device());
  EXPECT_EQ(run(made.create_accelerator_async(Requirements{})).backend(), GetParam());
  auto absent = made.create_accelerator_async(in_page ? Backend::cuda : Backend::wasm);
  EXPECT_THROW(run(std::move(absent)), BackendUnavailable);
}

TEST_P(Tasks, DownloadWhatWasQueuedBeforeAndNoMore) {
  auto values = gpu.allocate<int>(5000);
  std::vector<Task<std::vector<int>>> downloads;
  for (int round = 0; round < 20; ++round) {
    downloads.push_back(values.download_async());
    gpu.launch<increment>(5000, values);
  }
  for (int round = 19; round >= 0; --round) {
    EXPECT_EQ(run(std::move(downloads[round])), std::vector<int>(5000, round));
  }
}

TEST_P(Tasks, CopyEveryKindOfViewAndRange) {
  auto grid = gpu.allocate<int>(Index2D{3, 2}, Layout::column_major);
  run(grid.upload_async(std::list{1, 2, 3, 4, 5, 6}));
  EXPECT_THAT(run(grid.download_async()), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(run(gpu.download_async(grid.view().row(1))), ElementsAre(4, 5, 6));
  EXPECT_THAT(run(gpu.download_async(grid.view().flat().subview(0, 0))), ElementsAre());

  std::list<int> linked(6);
  run(grid.download_async(linked));
  EXPECT_THAT(linked, ElementsAre(1, 2, 3, 4, 5, 6));
  std::array<int, 3> part{};
  run(gpu.copy_async(grid.view().column(2), std::span(part).last(2)));
  EXPECT_THAT(part, ElementsAre(0, 3, 6));

  const auto flags = gpu.upload({true, false, true});
  EXPECT_THAT(run(flags.download_async()), ElementsAre(true, false, true));
  EXPECT_THAT([&] { grid.download_async(part); }, throws<InvalidArgument>("3 elements"));
}

TEST_P(Tasks, AreDoneWithAnOrdinaryRangeOnceTheUploadIsQueued) {
  auto values = gpu.allocate<int>(100'000);
  std::vector<int> source(100'000, 1);
  values.upload_async(source);
  source.assign(source.size(), 2);
  EXPECT_THAT(values.download(), Each(1));
}

TEST_P(Tasks, DeliverADroppedDownloadByTheNextWait) {
  const auto values = gpu.upload({1, 2, 3});
  std::vector<int> out(3);
  values.download_async(out);
  (void)values.download_async();
  gpu.synchronize();
  EXPECT_THAT(out, ElementsAre(1, 2, 3));
}

TEST_P(Tasks, OutliveTheirBufferAcceleratorAndContext) {
  auto download = [&] {
    Accelerator brief = Context().create_accelerator(GetParam());
    auto values = brief.allocate<int>(1000);
    brief.launch<increment>(1000, values);
    return values.download_async();
  }();
  EXPECT_EQ(run(std::move(download)), std::vector<int>(1000, 1));
}

TEST_P(Tasks, ReportOnceTheFaultsQueuedBeforeThem) {
  auto before = gpu.synchronize_async();
  gpu.launch<fail>(1);
  auto after = gpu.synchronize_async();
  run(std::move(before));
  EXPECT_THAT([&] { run(std::move(after)); }, throws<KernelFault>("fail"));
  run(gpu.synchronize_async());
  gpu.synchronize();
}

TEST_P(Tasks, LeaveAFaultToTheNextWaitWhenDropped) {
  gpu.launch<fail>(1);
  (void)gpu.synchronize_async();
  EXPECT_THROW(gpu.synchronize(), KernelFault);
  gpu.synchronize();
}

}  // namespace
}  // namespace kiln::testing
