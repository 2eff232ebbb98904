// Stacks that std::thread cannot give, and the faults of instructions. A page has only the first
// function.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace kiln::os {

/// Whether the calling thread has used most of its stack.
bool is_stack_low();

/// A thread whose full stack is a Fault. Its end waits for the task.
class Thread {
 public:
  /// Null if the system has no more threads.
  static std::unique_ptr<Thread> start(std::size_t stack_bytes, std::function<void()> task);
  virtual ~Thread() = default;
};

/// A stack on which one thread at a time runs a task that never ends.
class Fiber {
 public:
  /// Null if there is no room. Only the pages that are touched take memory, and none is freed.
  static Fiber* create(std::size_t stack_bytes, std::function<void()> task);

  /// Starts or continues the task, and returns when that suspends itself.
  virtual void resume() = 0;
  virtual void suspend() = 0;

 protected:
  ~Fiber() = default;
};

enum class Fault : std::uint8_t { division, trap, full_stack };

struct FaultHandler {
  /// Whether the calling thread's faults are for `take`. The program's own handlers get the others.
  bool (*wants)();
  void (*take)(Fault fault);  ///< Leaves by longjmp.
};

/// The two alternate.
void handle_faults(FaultHandler handler);
void stop_handling_faults();

/// Comes after that longjmp.
void recover_from_fault();

}  // namespace kiln::os
