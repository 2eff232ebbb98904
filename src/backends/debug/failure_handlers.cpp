#include "backends/debug/failure_handlers.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <mutex>

#include "backends/debug/kernel_thread.hpp"
#include "backends/debug/own_thread.hpp"

namespace kiln::debug {
namespace {

struct HandledSignal {
  int number;
  const char* message;
  struct sigaction previous;
};

std::mutex mutex;
int users = 0;
std::atomic<std::terminate_handler> previous_terminate = nullptr;
std::array<HandledSignal, 3> signals{{
    {SIGFPE, "an integer was divided by zero, or the quotient overflowed", {}},
    {SIGILL, "a trap was reached", {}},
    {SIGSEGV,
     "the thread's stack is full. Unless the recursion has no end, raise "
     "AcceleratorOptions::stack_bytes or KILN_STACK_SIZE",
     {}},
}};

void pass_on(const HandledSignal& handled, siginfo_t* information, void* context) {
  const struct sigaction& previous = handled.previous;
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    sigaction(handled.number, &previous, nullptr);
    raise(handled.number);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(handled.number, information, context);
  } else {
    previous.sa_handler(handled.number);
  }
}

void on_signal(int number, siginfo_t* information, void* context) {
  // It may leave by a jump, which would keep the signal blocked. TSan overrules SA_NODEFER.
  pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
  const HandledSignal& handled = *std::ranges::find(signals, number, &HandledSignal::number);
  const bool is_from_an_instruction = information->si_code > 0;
  const bool is_stray_access =
      number == SIGSEGV && !OwnThread::has_overflowed_at(information->si_addr);
  if (is_from_an_instruction && !is_stray_access) fail_if_in_kernel({handled.message});
  pass_on(handled, information, context);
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
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (HandledSignal& handled : signals) sigaction(handled.number, &action, &handled.previous);
}

FailureHandlers::~FailureHandlers() {
  const std::lock_guard lock(mutex);
  if (--users > 0) return;
  std::set_terminate(previous_terminate);
  for (const HandledSignal& handled : signals)
    sigaction(handled.number, &handled.previous, nullptr);
}

}  // namespace kiln::debug
