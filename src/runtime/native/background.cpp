#include "runtime/native/background.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "os/machine.hpp"
#include "os/process.hpp"
#include "runtime/process.hpp"

namespace kiln::runtime {
namespace {

struct Job {
  const void* owner;
  std::function<void()> run;
  bool holds_up_forks;
};

class Workers {
 public:
  /// Never destroyed, since a user's global may hold an accelerator.
  static Workers*& instance() {
    static Workers* workers = [] {
      os::on_fork({.before = [] { instance()->pause(); },
                   .in_parent = [] { instance()->mutex_.unlock(); },
                   .in_child = [] { instance() = new Workers; }});
      return new Workers;
    }();
    return workers;
  }

  /// Takes the job, unless there is no thread for it.
  bool add(Job& job) {
    const std::lock_guard lock(mutex_);
    if (busy_threads_ == 0) threads_.clear();
    if (busy_threads_ < most_threads_) start_thread();
    if (busy_threads_ > 0) waiting_.push_back(std::move(job));
    return busy_threads_ > 0;
  }

  void dismiss(const void* owner) {
    std::unique_lock lock(mutex_);
    std::erase_if(waiting_, [&](const Job& job) { return job.owner == owner; });
    finished_.wait(lock, [&] { return !running_.contains(owner); });
  }

  void dismiss_all() {
    std::unique_lock lock(mutex_);
    waiting_.clear();
    finished_.wait(lock, [&] { return busy_threads_ == 0; });
    threads_.clear();
  }

 private:
  /// Returns with the lock held.
  void pause() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return holding_up_forks_ == 0; });
    lock.release();
  }

  void start_thread() {
    try {
      threads_.emplace_back([this] { work(); });
      ++busy_threads_;
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
    }
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
      Job job = std::move(waiting_.front());
      waiting_.pop_front();
      const auto entry = running_.insert(job.owner);
      holding_up_forks_ += job.holds_up_forks ? 1 : 0;
      lock.unlock();
      std::exchange(job.run, {})();
      lock.lock();
      holding_up_forks_ -= job.holds_up_forks ? 1 : 0;
      running_.erase(entry);
      finished_.notify_all();
    }
    --busy_threads_;
    finished_.notify_all();
  }

  const int most_threads_ = std::clamp(os::usable_cores() - 1, 1, 8);
  std::mutex mutex_;
  std::condition_variable finished_;
  std::deque<Job> waiting_;
  std::multiset<const void*> running_;
  std::vector<std::jthread> threads_;
  int busy_threads_ = 0;
  int holding_up_forks_ = 0;
};

}  // namespace

void run_in_background(const void* owner, std::function<void()> job, bool holds_up_forks) {
  Job queued{owner, std::move(job), holds_up_forks};
  if (is_exiting() || !Workers::instance()->add(queued)) queued.run();
}

void dismiss_jobs(const void* owner) { Workers::instance()->dismiss(owner); }

void dismiss_all_jobs() { Workers::instance()->dismiss_all(); }

}  // namespace kiln::runtime
