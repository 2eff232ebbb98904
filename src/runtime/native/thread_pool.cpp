#include "runtime/thread_pool.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <exception>
#include <memory_resource>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "os/machine.hpp"
#include "os/static_mutex.hpp"
#include "runtime/process.hpp"
#include "support/bits.hpp"

namespace kiln::runtime {
namespace {

// Enough that uneven work evens out, and few enough that claiming them costs nothing.
constexpr std::int64_t chunks_per_thread = 128;

constexpr std::size_t cache_line = 64;

// Waking a thread that sleeps takes longer than a small launch, so one that waits polls first.
constexpr std::chrono::microseconds polling_time{100};

void wait_for_change(const std::atomic<std::uint32_t>& word, std::uint32_t old) {
  const auto deadline = std::chrono::steady_clock::now() + polling_time;
  while (word == old && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  word.wait(old);
}

/// Each thread starts on a share of its own, so that from one launch to the next it finds the same
/// data in its cache, and then helps with the others' shares.
class Job {
 public:
  Job(std::int64_t count, std::int64_t chunk_size, const RangeBody& body)
      : count_(count), chunk_size_(chunk_size), body_(body), shares_(thread_count(), &memory_) {
    const std::int64_t chunks = divide_rounding_up(count, chunk_size);
    for (std::int64_t thread = 0; thread < thread_count(); ++thread) {
      shares_[thread].next = divide_rounding_up<std::int64_t>(chunks * thread, thread_count());
      shares_[thread].end = divide_rounding_up<std::int64_t>(chunks * (thread + 1), thread_count());
    }
  }

  /// Returns false when there is no more to begin.
  bool run_one_chunk() {
    return std::ranges::any_of(shares_, [&](Share& share) { return run_chunk_of(share); });
  }

  void run_chunks(std::size_t thread) {
    for (std::size_t offset = 0; offset < shares_.size(); ++offset) {
      while (run_chunk_of(shares_[(thread + offset) % shares_.size()])) continue;
    }
  }

  void rethrow_error() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  struct alignas(cache_line) Share {
    std::atomic<std::int64_t> next;  ///< The first chunk that has not begun.
    std::int64_t end;
  };

  bool run_chunk_of(Share& share) {
    if (share.next.load(std::memory_order_relaxed) >= share.end || failed_.test()) return false;
    const std::int64_t chunk = share.next.fetch_add(1, std::memory_order_relaxed);
    if (chunk >= share.end) return false;
    const std::int64_t begin = chunk * chunk_size_;
    try {
      body_(begin, begin + std::min(chunk_size_, count_ - begin));
    } catch (...) {
      if (!failed_.test_and_set()) error_ = std::current_exception();
    }
    return true;
  }

  std::int64_t count_;
  std::int64_t chunk_size_;
  const RangeBody& body_;
  /// So that a launch needs no heap on a host with up to that many threads.
  alignas(Share) std::array<std::byte, 256 * sizeof(Share)> stack_space_;
  std::pmr::monotonic_buffer_resource memory_{stack_space_.data(), stack_space_.size(),
                                              std::pmr::new_delete_resource()};
  std::pmr::vector<Share> shares_;
  std::atomic_flag failed_;
  std::exception_ptr error_;
};

/// Helps with one job at a time. A job never waits for a worker to arrive, only for one to leave.
class ThreadPool {
 public:
  explicit ThreadPool(int workers) {
    try {
      for (; workers > 0; --workers) threads_.emplace_back([this, workers] { work(workers); });
    } catch (const std::system_error&) {
      return;  // The process may have no more threads. Those that it got will do.
    }
  }

  /// Later jobs get no help.
  void end_threads() {
    is_ending_ = true;
    ++jobs_posted_;
    jobs_posted_.notify_all();
    threads_.clear();
  }

  void run(Job& job) {
    while (taken_.test_and_set()) {
      if (!job.run_one_chunk()) return;
    }
    job_ = &job;
    ++jobs_posted_;
    jobs_posted_.notify_all();
    job.run_chunks(0);
    job_ = nullptr;
    while (const std::uint32_t helpers = helpers_) wait_for_change(helpers_, helpers);
    taken_.clear();
  }

 private:
  void work(std::size_t thread) {
    for (;;) {
      const std::uint32_t seen = jobs_posted_;
      if (is_ending_) return;
      ++helpers_;  // Before reading `job_`, so that its owner cannot miss this thread.
      if (Job* job = job_) job->run_chunks(thread);
      if (--helpers_ == 0) helpers_.notify_one();
      wait_for_change(jobs_posted_, seen);
    }
  }

  std::atomic_flag taken_;
  std::atomic<Job*> job_ = nullptr;
  std::atomic<std::uint32_t> jobs_posted_ = 0;
  std::atomic<std::uint32_t> helpers_ = 0;
  std::atomic<bool> is_ending_ = false;
  std::vector<std::jthread> threads_;
};

/// Makes a pool for each process that needs one. None is ever destroyed, since the destructor of a
/// user's global may still launch, and the child of a fork has none of its parent's threads.
class PoolOfProcess {
 public:
  constexpr PoolOfProcess() = default;
  PoolOfProcess(const PoolOfProcess&) = delete;
  PoolOfProcess& operator=(const PoolOfProcess&) = delete;

  /// No thread may outlive its code, which may be a plugin's.
  ~PoolOfProcess() {
    const std::lock_guard lock(mutex_);
    if (forks_ == fork_count()) pool_->end_threads();
    is_closed_ = true;
  }

  ThreadPool& get() {
    if (forks_ == fork_count()) return *pool_;
    const std::lock_guard lock(mutex_);
    if (forks_ != fork_count()) pool_ = new ThreadPool(is_closed_ ? 0 : thread_count() - 1);
    forks_ = fork_count();
    return *pool_;
  }

 private:
  os::StaticMutex mutex_;
  ThreadPool* pool_ = nullptr;
  std::atomic<int> forks_ = -1;
  bool is_closed_ = false;
};

// Destroyed after the globals of users.
[[gnu::init_priority(101)]] PoolOfProcess pool;

}  // namespace

int thread_count() {
  static const int count = os::usable_cores();
  return count;
}

void parallel_for(std::int64_t count, const RangeBody& body, std::int64_t grain) {
  if (count <= 0) return;
  if (count <= grain || thread_count() == 1) return body(0, count);
  const std::int64_t even_share = divide_rounding_up(count, thread_count() * chunks_per_thread);
  Job job(count, round_up(even_share, grain), body);
  pool.get().run(job);
  job.rethrow_error();
}

}  // namespace kiln::runtime
