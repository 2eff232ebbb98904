// A page has one loop. It takes turns when page.js calls, or runs in a `kiln::run` that can block.
#include "runtime/tasks/event_loop.hpp"

#include <emscripten/emscripten.h>

#include "runtime/tasks/browser/page.hpp"

namespace kiln::runtime {
namespace {

// Tasks whose waits end at once would otherwise keep the page from drawing.
constexpr double longest_turn_milliseconds = 4;

}  // namespace

const std::shared_ptr<EventLoop>& EventLoop::current() {
  // Never destroyed, since a user's global may hold a stream.
  static const auto* const only = new std::shared_ptr(std::make_shared<EventLoop>());
  return *only;
}

void EventLoop::announce_change() { browser::wake(); }

void EventLoop::step_briefly(Lock& lock, const std::function<bool()>& is_done) {
  const double end = emscripten_get_now() + longest_turn_milliseconds;
  while (!is_done() && step(lock)) {
    if (emscripten_get_now() > end) return browser::wake();
  }
}

bool EventLoop::take_turn() {
  Lock held(mutex_);
  step_briefly(held, [] { return false; });
  return has_tasks();
}

void EventLoop::run_until(const std::function<bool()>& is_done) {
  if (!browser::can_block()) return;  // Its task has finished, and the page sees to the others.
  const bool is_outermost = running() == nullptr;
  const auto is_over = [&] { return is_done() && !(is_outermost && has_dropped_work()); };
  Lock held(mutex_);
  for (step_briefly(held, is_over); !is_over(); step_briefly(held, is_over)) {
    held.unlock();
    browser::suspend();
    held.lock();
  }
}

}  // namespace kiln::runtime
