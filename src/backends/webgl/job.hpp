#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace kiln::webgl {

/// Work that may have to hear from the device halfway, which a page cannot block for. It starts at
/// the first `advance`, and awaits `later` or another Job to be left until the next.
class [[nodiscard]] Job {
 public:
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Job get_return_object() { return Job(Handle::from_promise(*this)); }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { error = std::current_exception(); }

    std::exception_ptr error;
    Job* awaited = nullptr;
  };

  static constexpr std::suspend_always later{};

  Job(Job&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Job& operator=(Job&&) = delete;
  ~Job() {
    if (handle_) handle_.destroy();
  }

  /// Returns whether it is over.
  bool advance() {
    Job*& awaited = handle_.promise().awaited;
    if (awaited != nullptr && !awaited->advance()) return false;
    awaited = nullptr;
    handle_.resume();
    return handle_.done();
  }

  /// Of one that is over.
  const std::exception_ptr& error() const { return handle_.promise().error; }

  bool await_ready() { return advance(); }
  void await_suspend(std::coroutine_handle<promise_type> outer) { outer.promise().awaited = this; }
  void await_resume() const {
    if (error()) std::rethrow_exception(error());
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Job(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace kiln::webgl
