#include "runtime/tasks/event_loop.hpp"

#include <utility>

#include "kiln/error.hpp"

namespace kiln::runtime {
namespace {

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

}  // namespace

const std::shared_ptr<EventLoop>& EventLoop::running() { return running_loop; }

void EventLoop::resume_when_reached(const Marker& marker, std::coroutine_handle<> task) {
  const Lock held(mutex_);
  waiting_.push_back({&marker, task});
  announce_change();
}

void EventLoop::resume_soon(const Lock& /*lock*/, std::coroutine_handle<> task) {
  ready_.push_back(task);
  announce_change();
}

void EventLoop::note_finished(const Lock& /*lock*/, bool was_dropped) {
  if (was_dropped) --dropped_;
  announce_change();  // An awaitable of the user's may have resumed the task outside the loop.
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
    const std::lock_guard only_task(resume_mutex_);
    const Running scope(shared_from_this());
    task.resume();
  }
  lock.lock();
  return true;
}

bool EventLoop::has_dropped_work() const { return dropped_ > 0 && has_tasks(); }

}  // namespace kiln::runtime
