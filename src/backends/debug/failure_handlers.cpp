#include "backends/debug/failure_handlers.hpp"

#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>

#include "backends/debug/kernel_thread.hpp"
#include "os/static_mutex.hpp"
#include "os/threads.hpp"

namespace kiln::debug {
namespace {

os::StaticMutex mutex;
int users = 0;
std::atomic<std::terminate_handler> previous_terminate = nullptr;

const char* message_for(os::Fault fault) {
  if (fault == os::Fault::division)
    return "an integer was divided by zero, or the quotient overflowed";
  if (fault == os::Fault::trap) return "a trap was reached";
  return "the thread's stack is full. Unless the recursion has no end, raise "
         "AcceleratorOptions::stack_bytes or KILN_STACK_SIZE";
}

[[noreturn]] void on_terminate() {
  terminate_if_in_kernel();
  if (const std::terminate_handler previous = previous_terminate) previous();
  std::abort();
}

}  // namespace

FailureHandlers::FailureHandlers() {
  const std::lock_guard lock(mutex);
  if (users++ > 0) return;
  previous_terminate = std::set_terminate(on_terminate);
  os::handle_faults(
      {is_in_kernel, [](os::Fault fault) { fail_if_in_kernel({message_for(fault)}); }});
}

FailureHandlers::~FailureHandlers() {
  const std::lock_guard lock(mutex);
  if (--users > 0) return;
  std::set_terminate(previous_terminate);
  os::stop_handling_faults();
}

}  // namespace kiln::debug
