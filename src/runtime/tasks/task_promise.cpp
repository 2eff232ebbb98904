#include "kiln/detail/task_promise.hpp"

#include "kiln/error.hpp"
#include "os/threads.hpp"
#include "runtime/ordering/fault_report.hpp"
#include "runtime/tasks/blocking.hpp"
#include "runtime/tasks/event_loop.hpp"

namespace kiln::detail {

using runtime::EventLoop;

namespace {

// A page cannot see how much is left of the browser's own stack, so it counts nested starts.
constexpr int most_nested_starts = 100;
int nested_starts = 0;

}  // namespace

PromiseBase::PromiseBase() : loop_(EventLoop::current()) {}

PromiseBase::~PromiseBase() {
  if (error_) runtime::pass_on_or_print(error_);
}

bool PromiseBase::put_off_start() {
  if (!loop_) return true;
  if (os::is_stack_low() || nested_starts == most_nested_starts) {
    const auto loop = loop_;
    loop->resume_soon(loop->lock(), self_);
    return true;
  }
  if (!runtime::in_page) return false;
  ++nested_starts;
  self_.resume();
  --nested_starts;
  return true;
}

void PromiseBase::start() {
  if (loop_) return;
  loop_ = EventLoop::current();
  self_.resume();
}

bool PromiseBase::resume_when_finished(std::coroutine_handle<> awaiter) {
  start();
  const EventLoop::Lock lock = loop_->lock();
  if (state_ == State::finished) return false;
  if (loop_ != EventLoop::current()) {
    throw InvalidArgument(
        "cannot await a coroutine that another thread started and has not finished. Start it on "
        "this thread, or give it to kiln::run");
  }
  awaiter_ = awaiter;
  return true;
}

void PromiseBase::run_until_finished([[maybe_unused]] ExitStatus exit_status) {
  const auto is_finished = [this] { return state_ == State::finished; };
  if constexpr (runtime::in_page) {
    if (!is_finished() && !runtime::can_block()) {
      if (exit_status == nullptr || !runtime::browser::is_in_main() || nested_starts > 0) {
        runtime::browser::refuse_to_block({"kiln::run()", "on its task"});
      }
      start();
      runtime::browser::leave_main_until(
          [=, this] { return is_finished() ? std::optional(exit_status(*this)) : std::nullopt; });
    }
  }
  start();
  loop_->run_until(is_finished);
}

bool PromiseBase::finish() noexcept {
  const auto loop = loop_;  // Once the lock is free, another thread may destroy this.
  const EventLoop::Lock lock = loop->lock();
  const bool was_dropped = std::exchange(state_, State::finished) == State::dropped;
  if (awaiter_) loop->resume_soon(lock, awaiter_);
  loop->note_finished(lock, was_dropped);
  return !was_dropped;
}

void PromiseBase::drop() noexcept {
  if (const auto loop = loop_) {
    const EventLoop::Lock lock = loop->lock();
    if (state_ == State::running) {
      state_ = State::dropped;
      awaiter_ = nullptr;
      return loop->note_dropped(lock);
    }
  }
  self_.destroy();
}

void throw_empty_task() {
  throw InvalidArgument(
      "this task holds nothing: it was awaited already, moved from, or never given a value");
}

}  // namespace kiln::detail
