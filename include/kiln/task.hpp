// Waiting without blocking, with C++ coroutines.
#pragma once

#include <coroutine>
#include <memory>
#include <type_traits>
#include <utility>

#include "kiln/detail/task_promise.hpp"

namespace kiln {

template <class T = void>
class Task;

/// Resumes this thread's tasks until `task` and those that were dropped have finished. Returns its
/// result, or throws its exception. In a browser without JSPI, `main` does not go on: the task's
/// result, which must be an int or nothing, is the status that `Module.onExit` gets.
template <class T>
T run(Task<T> task);

/// Work that is under way, and the return type of a coroutine that awaits some. It starts at once,
/// and after each wait goes on in `kiln::run`. If it is dropped, its work still finishes. An
/// exception that nobody receives is printed, but a KernelFault first goes to the next wait.
template <class T>
class Task {
  static_assert(!std::is_reference_v<T>, "a task's result cannot be a reference: use a pointer");

 public:
  class promise_type : public detail::ResultPromise<T> {
   public:
    promise_type() = default;
    explicit promise_type(detail::StartWhenAwaited tag, const auto&... /*others*/)
        : detail::ResultPromise<T>(tag) {}

    Task get_return_object() {
      this->attach(std::coroutine_handle<promise_type>::from_promise(*this));
      return Task(*this);
    }
  };

  /// Holds nothing, like a task that was moved from or awaited.
  Task() = default;

  /// Gives the result or throws the exception, and leaves the task empty.
  auto operator co_await() { return Awaiter{take_promise()}; }

 private:
  friend T run<T>(Task task);

  struct Drop {
    void operator()(promise_type* promise) const noexcept { promise->drop(); }
  };
  using Owner = std::unique_ptr<promise_type, Drop>;

  struct Awaiter {
    Owner promise;

    bool await_ready() const noexcept { return false; }
    bool await_suspend(std::coroutine_handle<> awaiter) const {
      return promise->resume_when_finished(awaiter);
    }
    T await_resume() const { return promise->take_result(); }
  };

  explicit Task(promise_type& promise) : promise_(&promise) {}

  Owner take_promise() {
    if (!promise_) detail::throw_empty_task();
    return std::move(promise_);
  }

  Owner promise_;
};

template <class T>
T run(Task<T> task) {
  const auto promise = task.take_promise();
  promise->run_until_finished(detail::exit_status_of<T>);
  return promise->take_result();
}

}  // namespace kiln
