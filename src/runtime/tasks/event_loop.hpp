// Holds suspended tasks, and resumes each when it can go on. It has no thread of its own, and finds
// finished work by polling. native/ and browser/ each define when it does so, and how it rests.
#pragma once

#include <condition_variable>
#include <coroutine>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/backend.hpp"

namespace kiln::runtime {

class EventLoop : public std::enable_shared_from_this<EventLoop> {
 public:
  /// Guards the loop and the states of its tasks. A function that takes one needs it to be held.
  using Lock = std::unique_lock<std::mutex>;

  /// The loop that this thread is running, or else the thread's own.
  static const std::shared_ptr<EventLoop>& current();

  Lock lock() { return Lock(mutex_); }

  void resume_when_reached(const Marker& marker, std::coroutine_handle<> task);
  void resume_soon(const Lock& lock, std::coroutine_handle<> task);

  void note_dropped(const Lock& /*lock*/) { ++dropped_; }
  void note_finished(const Lock& lock, bool was_dropped);

  /// Steps, and rests between steps, until `is_done` and dropped tasks have finished.
  void run_until(const std::function<bool()>& is_done);

#if defined(__EMSCRIPTEN__)
  /// Resumes tasks until none can go on, or it is time to return to the browser. Returns whether
  /// any are left.
  bool take_turn();
#endif

 private:
  struct Waiting {
    const Marker* marker;
    std::coroutine_handle<> task;
  };

  /// Null unless this thread is in one of a loop's tasks.
  static const std::shared_ptr<EventLoop>& running();

  /// Resumes one task, without the lock meanwhile. Returns false if none can go on yet.
  bool step(Lock& lock);
  void poll();
  bool has_tasks() const { return !ready_.empty() || !waiting_.empty(); }
  bool has_dropped_work() const;
  /// Ends the loop's rest.
  void announce_change();

#if defined(__EMSCRIPTEN__)
  void step_briefly(Lock& lock, const std::function<bool()>& is_done);
#else
  std::condition_variable changed_;
#endif

  std::mutex mutex_;
  std::deque<std::coroutine_handle<>> ready_;
  std::vector<Waiting> waiting_;
  std::size_t dropped_ = 0;

  /// Tasks of one loop never run at once, even if they were handed to several threads.
  std::recursive_mutex resume_mutex_;
};

/// Awaits a marker. It suspends even for one that is reached, so that tasks interleave in the same
/// way on every back end.
struct Reached : std::suspend_always {
  const Marker& marker;

  void await_suspend(std::coroutine_handle<> task) const {
    EventLoop::current()->resume_when_reached(marker, task);
  }
};

}  // namespace kiln::runtime
