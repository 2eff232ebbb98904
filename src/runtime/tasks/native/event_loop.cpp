// On the desktop each thread has a loop, which runs only in `kiln::run`.
#include "runtime/tasks/event_loop.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace kiln::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// The system's shortest sleep is longer than a small kernel, so a short wait does not sleep.
constexpr std::chrono::microseconds time_before_sleeping{500};
constexpr std::chrono::milliseconds longest_sleep{1};
constexpr int time_waited_per_sleep = 32;

void rest(EventLoop::Lock& lock, std::condition_variable& changed, Clock::duration waited) {
  if (waited > time_before_sleeping) {
    changed.wait_for(lock,
                     std::min<Clock::duration>(waited / time_waited_per_sleep, longest_sleep));
    return;
  }
  lock.unlock();
  std::this_thread::yield();
  lock.lock();
}

}  // namespace

const std::shared_ptr<EventLoop>& EventLoop::current() {
  thread_local const auto own = std::make_shared<EventLoop>();
  return running() ? running() : own;
}

void EventLoop::announce_change() { changed_.notify_all(); }

void EventLoop::run_until(const std::function<bool()>& is_done) {
  const bool is_outermost = running().get() != this;
  Lock held(mutex_);
  Clock::time_point latest_step = Clock::now();
  while (!is_done() || (is_outermost && has_dropped_work())) {
    if (step(held)) {
      latest_step = Clock::now();
    } else {
      rest(held, changed_, Clock::now() - latest_step);
    }
  }
}

}  // namespace kiln::runtime
