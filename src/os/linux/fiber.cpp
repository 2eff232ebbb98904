// The checked longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include <setjmp.h>  // NOLINT(modernize-deprecated-headers): <csetjmp> need not have sigsetjmp.
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdlib>
#include <utility>

#include "os/threads.hpp"

// These exist if the user's program has a sanitizer, however this library was built.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizers' names.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* stack,
                                                  std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_stack,
                                                   std::size_t* old_bytes);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace kiln::os {
namespace {

/// Null if there is no room.
std::byte* map_stack(std::size_t bytes) {
  constexpr std::size_t guard_bytes = std::size_t{1} << 20;
  void* start = mmap(nullptr, guard_bytes + bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  std::byte* stack = static_cast<std::byte*>(start) + guard_bytes;
  if (mprotect(stack, bytes, PROT_READ | PROT_WRITE) == 0) return stack;
  munmap(start, guard_bytes + bytes);
  return nullptr;
}

/// Sanitizers are told of each switch.
class JumpingFiber final : public Fiber {
 public:
  JumpingFiber(const void* stack, std::size_t stack_bytes, std::function<void()> task)
      : own_{.stack = stack, .stack_bytes = stack_bytes}, task_(std::move(task)) {
    if (__tsan_create_fiber != nullptr) own_.sanitizer_thread = __tsan_create_fiber(0);
  }

  void resume() override { switch_to(own_, caller_); }
  void suspend() override { switch_to(caller_, own_); }

 private:
  /// One side of a switch.
  struct Context {
    sigjmp_buf registers{};
    const void* stack = nullptr;
    std::size_t stack_bytes = 0;
    void* sanitizer_thread = nullptr;
  };

  static void serve() {
    JumpingFiber& self = *starting;
    if (__sanitizer_finish_switch_fiber != nullptr) {
      __sanitizer_finish_switch_fiber(nullptr, &self.caller_.stack, &self.caller_.stack_bytes);
    }
    self.task_();
  }

  // Only the first switch uses a ucontext: swapcontext would make a system call each time.
  void switch_to(Context& to, Context& from) {
    void* fake_stack = nullptr;
    if (sigsetjmp(from.registers, /*savemask=*/0) != 0) {
      if (__sanitizer_finish_switch_fiber != nullptr) {
        __sanitizer_finish_switch_fiber(fake_stack, &to.stack, &to.stack_bytes);
      }
      return;
    }
    if (__sanitizer_start_switch_fiber != nullptr) {
      __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.stack_bytes);
    }
    if (__tsan_switch_to_fiber != nullptr) {
      from.sanitizer_thread = __tsan_get_current_fiber();
      __tsan_switch_to_fiber(to.sanitizer_thread, 0);
    }
    if (std::exchange(has_run_, true)) siglongjmp(to.registers, 1);

    ucontext_t first{};
    getcontext(&first);
    first.uc_stack.ss_sp = const_cast<void*>(own_.stack);
    first.uc_stack.ss_size = own_.stack_bytes;
    makecontext(&first, serve, 0);
    starting = this;
    setcontext(&first);
    std::abort();
  }

  /// makecontext cannot pass a pointer.
  static inline thread_local JumpingFiber* starting = nullptr;

  Context own_;
  Context caller_;
  bool has_run_ = false;
  std::function<void()> task_;
};

}  // namespace

Fiber* Fiber::create(std::size_t stack_bytes, std::function<void()> task) {
  const std::byte* stack = map_stack(stack_bytes);
  return stack != nullptr ? new JumpingFiber(stack, stack_bytes, std::move(task)) : nullptr;
}

}  // namespace kiln::os
