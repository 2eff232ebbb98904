// The checked longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "backends/debug/fiber.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstdlib>
#include <mutex>
#include <utility>

#include "kiln/error.hpp"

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

namespace kiln::debug {
namespace {

/// Twice what CUDA allows a thread. Only the pages that are touched take memory.
constexpr std::size_t stack_bytes = std::size_t{1} << 20;
constexpr std::size_t guard_bytes = std::size_t{1} << 20;

std::byte* map_stack() {
  void* start = mmap(nullptr, guard_bytes + stack_bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start != MAP_FAILED) {
    std::byte* stack = static_cast<std::byte*>(start) + guard_bytes;
    if (mprotect(stack, stack_bytes, PROT_READ | PROT_WRITE) == 0) return stack;
    munmap(start, guard_bytes + stack_bytes);
  }
  throw OutOfMemory("no room for a stack for each thread of a group: launch smaller groups");
}

// A list with no destructor, since one of the user's may still launch.
std::mutex idle_mutex;
Fiber* first_idle = nullptr;

/// makecontext cannot pass a pointer.
thread_local Fiber* starting = nullptr;

}  // namespace

Fiber::Lease Fiber::lease() {
  const std::lock_guard lock(idle_mutex);
  if (first_idle == nullptr) return Lease(new Fiber);
  return Lease(std::exchange(first_idle, first_idle->next_idle_));
}

void Fiber::Recycle::operator()(Fiber* fiber) const {
  const std::lock_guard lock(idle_mutex);
  fiber->next_idle_ = std::exchange(first_idle, fiber);
}

Fiber::Fiber() : own_{.stack = map_stack(), .stack_bytes = stack_bytes} {
  if (__tsan_create_fiber != nullptr) own_.sanitizer_thread = __tsan_create_fiber(0);
}

void Fiber::start(std::function<void()> task) {
  task_ = std::move(task);
  resume();
}

void Fiber::resume() { switch_to(own_, caller_); }
void Fiber::suspend() { switch_to(caller_, own_); }

void Fiber::serve() {
  Fiber& self = *starting;
  if (__sanitizer_finish_switch_fiber != nullptr) {
    __sanitizer_finish_switch_fiber(nullptr, &self.caller_.stack, &self.caller_.stack_bytes);
  }
  for (;;) {
    self.task_();
    self.suspend();
  }
}

// Only the first switch uses a ucontext: swapcontext would make a system call each time.
void Fiber::switch_to(Context& to, Context& from) {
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

}  // namespace kiln::debug
