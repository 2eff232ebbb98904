#include "runtime/process.hpp"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "kiln/error.hpp"
#include "runtime/native/background.hpp"
#include "support/names.hpp"

namespace kiln::runtime {
namespace {

constinit std::atomic<int> forks = 0;
constinit std::atomic<bool> has_begun_to_exit = false;

struct Finisher {
  std::weak_ptr<const void> owner;
  std::function<void()> finish;
};

struct FinisherList {
  std::mutex mutex;
  std::vector<Finisher> finishers;
};

FinisherList& list() {
  // Never destroyed, since the destructor of a user's global may still make a stream.
  static auto* const instance = new FinisherList;
  return *instance;
}

void finish_all_work() {
  dismiss_all_jobs();
  std::unique_lock lock(list().mutex);
  const std::vector<Finisher> finishers = list().finishers;
  lock.unlock();
  for (const auto& [owner, finish] : finishers) {
    if (const auto kept = owner.lock()) finish();
  }
}

/// Finishes all work at exit, before any driver's globals are destroyed.
///
/// Drivers create globals at any time and on any thread, so exit may destroy them before any of
/// kiln's. Only the main thread's thread_local destructors are sure to run first. But a library
/// that registers one can never be unloaded, and kiln may be in a plugin. So the destructor that is
/// registered is the C library's __cxa_finalize, with a key that `run` is registered under.
/// Unloading a plugin calls `run` early and removes it, so the thread's end then finds nothing.
class ExitHandler {
 public:
  ExitHandler() {
    pthread_atfork(nullptr, nullptr, [] { ++forks; });
    abi::__cxa_atexit(run, this, key_);
    if (gettid() == getpid()) abi::__cxa_thread_atexit(abi::__cxa_finalize, key_, key_);
  }
  ExitHandler(const ExitHandler&) = delete;
  ExitHandler& operator=(const ExitHandler&) = delete;

  ~ExitHandler() {
    is_unloading_ = true;
    abi::__cxa_finalize(key_);
  }

 private:
  static void run(void* self) {
    finish_all_work();
    has_begun_to_exit = !static_cast<const ExitHandler*>(self)->is_unloading_;
  }

  void* key_ = new char;  ///< An address that no library has, or ever will.
  bool is_unloading_ = false;
};

// Made at start-up, since a program may use kiln only from other threads than the one that will
// exit.
[[gnu::init_priority(101)]] const ExitHandler exit_handler;

}  // namespace

int fork_count() { return forks.load(std::memory_order_relaxed); }

void claim_driver(Backend backend) {
  if (backend == Backend::cpu || backend == Backend::debug) return;
  constinit static std::array<std::atomic<pid_t>, backend_names.size()> owners{};
  pid_t owner = 0;
  if (owners.at(static_cast<std::size_t>(backend)).compare_exchange_strong(owner, getpid())) return;
  if (owner == getpid()) return;
  throw BackendUnavailable(
      "this process was forked after its driver had started, and a driver does not survive that. "
      "Fork before the first use of kiln, or exec");
}

void finish_at_exit(std::weak_ptr<const void> owner, std::function<void()> finish) {
  // For an exit from another thread. It comes before the globals that the driver has so far.
  [[maybe_unused]] static const int is_registered = std::atexit(finish_all_work);
  const std::lock_guard lock(list().mutex);
  std::erase_if(list().finishers, [](const Finisher& each) { return each.owner.expired(); });
  list().finishers.push_back({std::move(owner), std::move(finish)});
}

bool is_exiting() { return has_begun_to_exit; }

}  // namespace kiln::runtime
