#include "runtime/thread_pool.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

namespace kiln::runtime {
namespace {

using ::testing::Each;

std::vector<int> visits(std::int64_t count, std::int64_t grain) {
  std::vector<int> counts(static_cast<std::size_t>(count));
  parallel_for(
      count,
      [&](std::int64_t begin, std::int64_t end) {
        EXPECT_EQ(begin % grain, 0);
        for (std::int64_t i = begin; i < end; ++i) ++counts[i];
      },
      grain);
  return counts;
}

TEST(ThreadPool, CoversEachIndexOnce) {
  for (const std::int64_t count : {0, 1, 2, 63, 100'003}) {
    for (const std::int64_t grain : {1, 16}) EXPECT_THAT(visits(count, grain), Each(1));
  }
}

TEST(ThreadPool, UsesEveryCore) {
  std::atomic<int> arrived = 0;
  std::mutex mutex;
  std::set<std::thread::id> threads;
  parallel_for(thread_count(), [&](std::int64_t, std::int64_t) {
    for (++arrived; arrived < thread_count();) std::this_thread::yield();
    const std::lock_guard lock(mutex);
    threads.insert(std::this_thread::get_id());
  });
  EXPECT_EQ(threads.size(), thread_count());
}

TEST(ThreadPool, PassesOnAnExceptionAndGoesOn) {
  const auto fail = [](std::int64_t, std::int64_t) { throw std::runtime_error("failed"); };
  EXPECT_THROW(parallel_for(1000, fail), std::runtime_error);
  EXPECT_THAT(visits(1000, 1), Each(1));
}

TEST(ThreadPool, ServesSeveralCallersAndItself) {
  std::atomic<std::int64_t> total = 0;
  const auto count = [&](std::int64_t begin, std::int64_t end) { total += end - begin; };
  const auto nest = [&](std::int64_t begin, std::int64_t end) {
    parallel_for(10 * (end - begin), count);
  };
  {
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int round = 0; round < 500; ++round) parallel_for(7, nest);
      });
    }
  }
  EXPECT_EQ(total, 4 * 500 * 70);
}

}  // namespace
}  // namespace kiln::runtime
