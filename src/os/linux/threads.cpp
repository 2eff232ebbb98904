#include "os/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

namespace kiln::os {
namespace {

constexpr std::size_t guard_bytes = std::size_t{1} << 20;

struct StackBounds {
  std::uintptr_t lowest = 0;
  std::size_t bytes = 0;  ///< Zero if the system does not say.
};

StackBounds find_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(lowest), bytes};
}

/// Near the end of a Thread's stack, and zero in others.
thread_local std::uintptr_t stack_end = 0;

class PosixThread final : public Thread {
 public:
  PosixThread(std::size_t stack_bytes, std::function<void()> task)
      : stack_bytes_(stack_bytes), task_(std::move(task)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_attr_setguardsize(&attributes, guard_bytes);
    has_started_ = pthread_create(&thread_, &attributes, serve, this) == 0;
    pthread_attr_destroy(&attributes);
  }
  PosixThread(const PosixThread&) = delete;
  PosixThread& operator=(const PosixThread&) = delete;
  ~PosixThread() override {
    if (has_started_) pthread_join(thread_, nullptr);
  }

  bool has_started() const { return has_started_; }

 private:
  static void* serve(void* object) {
    constexpr std::size_t signal_stack_bytes = std::size_t{64} << 10;
    const auto& self = *static_cast<const PosixThread*>(object);
    stack_end = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - self.stack_bytes_;
    const auto for_signals = std::make_unique_for_overwrite<std::byte[]>(signal_stack_bytes);
    const stack_t own{.ss_sp = for_signals.get(), .ss_flags = 0, .ss_size = signal_stack_bytes};
    stack_t earlier{};
    sigaltstack(&own, &earlier);
    self.task_();
    sigaltstack(&earlier, nullptr);
    return nullptr;
  }

  std::size_t stack_bytes_;
  std::function<void()> task_;
  pthread_t thread_{};
  bool has_started_ = false;
};

struct HandledSignal {
  int number;
  Fault fault;
  struct sigaction previous;
};

#if defined(__aarch64__)
constexpr int trap_signal = SIGTRAP;
#else
constexpr int trap_signal = SIGILL;
#endif

FaultHandler fault_handler;
std::array<HandledSignal, 3> signals{{{SIGFPE, Fault::division, {}},
                                      {trap_signal, Fault::trap, {}},
                                      {SIGSEGV, Fault::full_stack, {}}}};

bool is_past_stack(const void* address) {
  return stack_end != 0 &&
         reinterpret_cast<std::uintptr_t>(address) - (stack_end - guard_bytes) < 2 * guard_bytes;
}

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
  const bool is_stray_access = number == SIGSEGV && !is_past_stack(information->si_addr);
  if (is_from_an_instruction && !is_stray_access && fault_handler.wants())
    fault_handler.take(handled.fault);
  pass_on(handled, information, context);
}

}  // namespace

bool is_stack_low() {
  thread_local const StackBounds stack = find_stack();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return here - stack.lowest < stack.bytes / 4;
}

std::unique_ptr<Thread> Thread::start(std::size_t stack_bytes, std::function<void()> task) {
  auto thread = std::make_unique<PosixThread>(stack_bytes, std::move(task));
  return thread->has_started() ? std::move(thread) : nullptr;
}

void handle_faults(FaultHandler handler) {
  fault_handler = handler;
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (HandledSignal& handled : signals) sigaction(handled.number, &action, &handled.previous);
}

void stop_handling_faults() {
  for (const HandledSignal& handled : signals)
    sigaction(handled.number, &handled.previous, nullptr);
}

void recover_from_fault() {}

}  // namespace kiln::os
