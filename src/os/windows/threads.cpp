#include "os/threads.hpp"

#include <malloc.h>

#include <optional>
#include <utility>

#include "os/static_mutex.hpp"
#include "os/windows/win32.hpp"

namespace kiln::os {
namespace {

class WindowsThread final : public Thread {
 public:
  WindowsThread(std::size_t stack_bytes, std::function<void()> task)
      : task_(std::move(task)),
        thread_(CreateThread(nullptr, stack_bytes, serve, this, STACK_SIZE_PARAM_IS_A_RESERVATION,
                             nullptr)) {}
  WindowsThread(const WindowsThread&) = delete;
  WindowsThread& operator=(const WindowsThread&) = delete;
  ~WindowsThread() override {
    if (!has_started()) return;
    WaitForSingleObject(thread_, INFINITE);
    CloseHandle(thread_);
  }

  bool has_started() const { return thread_ != nullptr; }

 private:
  static DWORD WINAPI serve(void* self) {
    ULONG for_handlers = 64 << 10;
    SetThreadStackGuarantee(&for_handlers);
    static_cast<const WindowsThread*>(self)->task_();
    return 0;
  }

  std::function<void()> task_;
  HANDLE thread_;
};

class WindowsFiber final : public Fiber {
 public:
  WindowsFiber(std::size_t stack_bytes, std::function<void()> task)
      : task_(std::move(task)), own_(CreateFiberEx(0, stack_bytes, 0, serve, this)) {}

  bool exists() const { return own_ != nullptr; }

  /// The thread is left as it was, since the program may have fibers of its own.
  void resume() override {
    const bool converts = IsThreadAFiber() == 0;
    caller_ = converts ? ConvertThreadToFiber(nullptr) : GetCurrentFiber();
    SwitchToFiber(own_);
    if (converts) ConvertFiberToThread();
  }
  void suspend() override { SwitchToFiber(caller_); }

 private:
  static void WINAPI serve(void* self) { static_cast<const WindowsFiber*>(self)->task_(); }

  std::function<void()> task_;
  void* own_;
  void* caller_ = nullptr;
};

FaultHandler fault_handler;
void* registration = nullptr;
thread_local bool lacks_guard_page = false;

std::optional<Fault> fault_for(DWORD code) {
  switch (code) {
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
    case EXCEPTION_INT_OVERFLOW: return Fault::division;
    case EXCEPTION_ILLEGAL_INSTRUCTION: return Fault::trap;
    case EXCEPTION_STACK_OVERFLOW: return Fault::full_stack;
    default: return {};
  }
}

/// A handler has to return, so it makes the thread go on with a call of `take`.
LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  const std::optional<Fault> fault = fault_for(exception->ExceptionRecord->ExceptionCode);
  if (!fault || !fault_handler.wants()) return EXCEPTION_CONTINUE_SEARCH;
  lacks_guard_page = fault == Fault::full_stack;
  constexpr DWORD64 arguments_and_return_address = 40;
  CONTEXT& registers = *exception->ContextRecord;
  registers.Rsp = (registers.Rsp & ~DWORD64{15}) - arguments_and_return_address;
  registers.Rcx = static_cast<DWORD64>(*fault);
  registers.Rip = reinterpret_cast<DWORD64>(fault_handler.take);
  return EXCEPTION_CONTINUE_EXECUTION;
}

}  // namespace

void StaticMutex::lock() { AcquireSRWLockExclusive(reinterpret_cast<SRWLOCK*>(&state_)); }
void StaticMutex::unlock() { ReleaseSRWLockExclusive(reinterpret_cast<SRWLOCK*>(&state_)); }

bool is_stack_low() {
  ULONG_PTR lowest = 0;
  ULONG_PTR highest = 0;
  GetCurrentThreadStackLimits(&lowest, &highest);
  return reinterpret_cast<ULONG_PTR>(__builtin_frame_address(0)) - lowest < (highest - lowest) / 4;
}

std::unique_ptr<Thread> Thread::start(std::size_t stack_bytes, std::function<void()> task) {
  auto thread = std::make_unique<WindowsThread>(stack_bytes, std::move(task));
  return thread->has_started() ? std::move(thread) : nullptr;
}

Fiber* Fiber::create(std::size_t stack_bytes, std::function<void()> task) {
  auto fiber = std::make_unique<WindowsFiber>(stack_bytes, std::move(task));
  return fiber->exists() ? fiber.release() : nullptr;
}

void handle_faults(FaultHandler handler) {
  fault_handler = handler;
  registration = AddVectoredExceptionHandler(/*First=*/1, on_exception);
}

void stop_handling_faults() { RemoveVectoredExceptionHandler(registration); }

void recover_from_fault() {
  if (std::exchange(lacks_guard_page, false)) _resetstkoflw();
}

}  // namespace kiln::os
