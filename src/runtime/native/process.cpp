#include "runtime/process.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "kiln/error.hpp"
#include "os/process.hpp"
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

struct ProcessWatch {
  ProcessWatch() {
    os::on_fork({.in_child = [] { ++forks; }});
  }

  os::EarlyExit exit{[](bool is_unloading) {
    finish_all_work();
    has_begun_to_exit = !is_unloading;
  }};
};

// Made at start-up, since a program may use kiln only from other threads than the one that will
// exit.
[[gnu::init_priority(101)]] const ProcessWatch watch;

}  // namespace

int fork_count() { return forks.load(std::memory_order_relaxed); }

void claim_driver(Backend backend) {
  if (backend == Backend::cpu || backend == Backend::debug) return;
  constinit static std::array<std::atomic<int>, backend_names.size()> owners{};
  int owner = 0;
  if (owners.at(static_cast<std::size_t>(backend)).compare_exchange_strong(owner, os::process_id()))
    return;
  if (owner == os::process_id()) return;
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
