#include "runtime/event_loop.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "kiln/error.hpp"

namespace kiln::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// The system's shortest sleep is longer than a small kernel, so a short wait does not sleep.
constexpr std::chrono::microseconds time_before_sleeping{500};
constexpr std::chrono::milliseconds longest_sleep{1};
constexpr int time_waited_per_sleep = 32;

thread_local std::shared_ptr<EventLoop> running_loop;

class Running {
 public:
  explicit Running(std::shared_ptr<EventLoop> loop)
      : outer_(std::exchange(running_loop, std::move(loop))) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { running_loop = std::move(outer_); }

 private:
  std::shared_ptr<EventLoop> outer_;
};

bool is_over(const Marker& marker) {
  try {
    return marker.is_reached();
  } catch (const Error&) {
    return true;  // The task meets the same error when it goes on.
  }
}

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
  return running_loop ? running_loop : own;
}

void EventLoop::resume_when_reached(const Marker& marker, std::coroutine_handle<> task) {
  const Lock held(mutex_);
  waiting_.push_back({&marker, task});
}

void EventLoop::resume_soon(const Lock& /*lock*/, std::coroutine_handle<> task) {
  ready_.push_back(task);
}

void EventLoop::note_finished(const Lock& /*lock*/, bool was_dropped) {
  if (was_dropped) --dropped_;
  changed_.notify_all();  // An awaitable of the user's may have taken the task to another thread.
}

void EventLoop::poll() {
  std::erase_if(waiting_, [&](const Waiting& waiting) {
    if (!is_over(*waiting.marker)) return false;
    ready_.push_back(waiting.task);
    return true;
  });
}

bool EventLoop::step(Lock& lock) {
  if (ready_.empty()) poll();
  if (ready_.empty()) return false;
  const std::coroutine_handle<> task = ready_.front();
  ready_.pop_front();
  lock.unlock();
  {
    const std::lock_guard turn(turn_);
    const Running running(shared_from_this());
    task.resume();
  }
  lock.lock();
  return true;
}

bool EventLoop::has_dropped_work() const {
  return dropped_ > 0 && !(ready_.empty() && waiting_.empty());
}

void EventLoop::run_until(const std::function<bool()>& is_done) {
  const bool is_outermost = running_loop.get() != this;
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
