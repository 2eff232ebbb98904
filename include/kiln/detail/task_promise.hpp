// What lies behind a Task.
#pragma once

#include <coroutine>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

namespace kiln::runtime {
class EventLoop;
}

namespace kiln::detail {

/// As a coroutine's first parameter, keeps it from starting until it is awaited. It suits one that
/// only collects the result of work already queued: if that is dropped, it needs no event loop.
struct StartWhenAwaited {};

/// Whatever resumes a task goes through its event loop, so the stack never grows from one to the
/// next, with or without tail calls.
class PromiseBase {
 public:
  PromiseBase(const PromiseBase&) = delete;
  PromiseBase& operator=(const PromiseBase&) = delete;

  struct Start : std::suspend_always {
    PromiseBase& promise;
    bool await_suspend(std::coroutine_handle<> /*self*/) const { return promise.put_off_start(); }
  };

  struct End : std::suspend_always {
    PromiseBase& promise;
    bool await_suspend(std::coroutine_handle<> /*self*/) const noexcept { return promise.finish(); }
  };

  Start initial_suspend() noexcept { return {{}, *this}; }
  End final_suspend() noexcept { return {{}, *this}; }
  void unhandled_exception() noexcept { error_ = std::current_exception(); }

  /// Returns false, and will not resume it, if the task has finished already.
  bool resume_when_finished(std::coroutine_handle<> awaiter);
  /// Takes a finished task's result as the program's exit status.
  using ExitStatus = int (*)(PromiseBase& promise);
  void run_until_finished(ExitStatus exit_status);
  /// Gives up the coroutine, which is destroyed now or when it finishes.
  void drop() noexcept;

 protected:
  PromiseBase();
  explicit PromiseBase(StartWhenAwaited /*tag*/) {}
  ~PromiseBase();

  void attach(std::coroutine_handle<> self) { self_ = self; }
  void rethrow_error() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  enum class State : std::uint8_t { running, finished, dropped };

  /// Returns false if it is to start now.
  bool put_off_start();
  void start();
  /// Returns whether a Task still wants the result.
  bool finish() noexcept;

  std::coroutine_handle<> self_;
  std::exception_ptr error_;                  ///< Until it has been thrown to someone.
  std::shared_ptr<runtime::EventLoop> loop_;  ///< Null until it starts. Its lock guards the rest.
  State state_ = State::running;
  std::coroutine_handle<> awaiter_;
};

template <class T>
class ResultPromise : public PromiseBase {
 public:
  using PromiseBase::PromiseBase;

  template <class Value = T>
  void return_value(Value&& value) {
    result_.emplace(std::forward<Value>(value));
  }

  T take_result() {
    rethrow_error();
    return std::move(result_).value();
  }

 private:
  std::optional<T> result_;
};

template <>
class ResultPromise<void> : public PromiseBase {
 public:
  using PromiseBase::PromiseBase;

  void return_void() const noexcept {}
  void take_result() { rethrow_error(); }
};

/// Null for a result that is no exit status.
template <class T>
inline constexpr PromiseBase::ExitStatus exit_status_of = nullptr;
template <>
inline constexpr PromiseBase::ExitStatus exit_status_of<int> =
    [](PromiseBase& promise) { return static_cast<ResultPromise<int>&>(promise).take_result(); };
template <>
inline constexpr PromiseBase::ExitStatus exit_status_of<void> = [](PromiseBase& promise) {
  static_cast<ResultPromise<void>&>(promise).take_result();
  return 0;
};

[[noreturn]] void throw_empty_task();

}  // namespace kiln::detail
