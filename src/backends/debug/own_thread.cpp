#include "backends/debug/own_thread.hpp"

#include <utility>

#include "kiln/error.hpp"

namespace kiln::debug {

void OwnThread::start(std::function<void()> task) {
  thread_ = os::Thread::start(stack_bytes_, [this, own = std::move(task)] {
    own();
    callers_turn_.release();
  });
  if (!thread_)
    throw OutOfMemory("the host has no thread for each of a group's: launch smaller groups");
  callers_turn_.acquire();
}

void OwnThread::resume() {
  own_turn_.release();
  callers_turn_.acquire();
}

void OwnThread::suspend() {
  callers_turn_.release();
  own_turn_.acquire();
}

}  // namespace kiln::debug
