#include "runtime/native/background.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/host_system.hpp"

namespace kiln::runtime {
namespace {

class Workers {
 public:
  /// Never destroyed, since a user's global may hold an accelerator.
  static Workers& instance() {
    static auto* const workers = new Workers;
    return *workers;
  }

  /// Takes the job, unless there is no thread for it.
  bool add(const void* owner, std::function<void()>& job) {
    const std::lock_guard lock(mutex_);
    if (is_closed_) return false;
    if (threads_ < most_threads_) start_thread();
    if (threads_ > 0) waiting_.push_back({owner, std::move(job)});
    return threads_ > 0;
  }

  void dismiss(const void* owner) {
    std::unique_lock lock(mutex_);
    std::erase_if(waiting_, [&](const Job& job) { return job.owner == owner; });
    wait_until(lock, [&] { return !running_.contains(owner); });
  }

  void close() {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    waiting_.clear();
    wait_until(lock, [&] { return running_.empty(); });
  }

 private:
  struct Job {
    const void* owner;
    std::function<void()> run;
  };

  void start_thread() {
    try {
      std::thread([this] { work(); }).detach();
      ++threads_;
      process_ = getpid();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
    }
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
      Job job = std::move(waiting_.front());
      waiting_.pop_front();
      const auto entry = running_.insert(job.owner);
      lock.unlock();
      std::exchange(job.run, {})();
      lock.lock();
      running_.erase(entry);
      finished_.notify_all();
    }
    --threads_;
  }

  void wait_until(std::unique_lock<std::mutex>& lock, auto is_done) {
    if (process_ == getpid()) finished_.wait(lock, is_done);  // A forked child has no threads.
  }

  const int most_threads_ = std::clamp(usable_cores() - 1, 1, 8);
  std::mutex mutex_;
  std::condition_variable finished_;
  std::deque<Job> waiting_;
  std::multiset<const void*> running_;
  int threads_ = 0;
  pid_t process_ = 0;
  bool is_closed_ = false;
};

/// No compiler may be at work while its globals are destroyed. Those that it makes later than this
/// go before a handler that is registered now, but the main thread's own variables go before all.
void close_workers_at_exit() {
  struct Closer {
    ~Closer() { Workers::instance().close(); }
  };
  static const Closer for_any_thread;
  if (gettid() == getpid()) thread_local const Closer for_main_thread;
}

}  // namespace

void run_in_background(const void* owner, std::function<void()> job) {
  close_workers_at_exit();
  if (!Workers::instance().add(owner, job)) job();
}

void dismiss_jobs(const void* owner) { Workers::instance().dismiss(owner); }

}  // namespace kiln::runtime
