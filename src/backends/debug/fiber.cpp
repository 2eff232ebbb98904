#include "backends/debug/fiber.hpp"

#include <mutex>
#include <utility>

#include "kiln/error.hpp"
#include "os/static_mutex.hpp"

namespace kiln::debug {
namespace {

/// Twice what CUDA allows a thread.
constexpr std::size_t stack_bytes = std::size_t{1} << 20;

// A list with no destructor, since one of the user's may still launch.
os::StaticMutex idle_mutex;
Fiber* first_idle = nullptr;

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

Fiber::Fiber()
    : stack_(os::Fiber::create(stack_bytes, [this] {
        for (;; suspend()) task_();
      })) {
  if (stack_ == nullptr)
    throw OutOfMemory("no room for a stack for each thread of a group: launch smaller groups");
}

void Fiber::start(std::function<void()> task) {
  task_ = std::move(task);
  resume();
}

}  // namespace kiln::debug
