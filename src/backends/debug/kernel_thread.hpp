// Runs one thread of a kernel on the host, such that a failure ends that thread and nothing else.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "runtime/backend.hpp"
#include "runtime/kernels/fault.hpp"

namespace kiln::debug {

using KernelEntry = void (*)(const void* arguments);

class Group;
struct KernelThread;

/// The index at a position in a walk over the extent that has x innermost.
runtime::Extent index_at(std::int64_t position, const runtime::Extent& extent);

/// Returns the cause if the thread failed.
std::optional<std::string> run_thread(KernelEntry entry, std::span<const std::byte> arguments,
                                      const runtime::Extent& index, Group* group = nullptr);

bool is_in_kernel();

/// The index of the kernel's thread that the caller is part of.
const runtime::Extent& current_index();

/// Its group, or null if the caller is no thread of a launch of groups.
Group* current_group();

/// While it exists the host's thread is no longer this thread of the kernel, and may run others.
class OutsideKernel {
 public:
  OutsideKernel();
  OutsideKernel(const OutsideKernel&) = delete;
  OutsideKernel& operator=(const OutsideKernel&) = delete;
  ~OutsideKernel();

 private:
  KernelThread* paused_;
};

/// It owns nothing, since the frames that make it are abandoned.
struct Failure {
  const char* message = "";  ///< With {0} and {1} for the operands.
  runtime::Operands operands{};
  const char* file = nullptr;
  int line = 0;
  const char* quotation = nullptr;  ///< The user's own text, to follow the message.
};

std::string describe(const Failure& failure);

/// Inside a kernel, ends the thread at once as a device would: no destructor runs. Elsewhere,
/// returns. Safe in a signal handler.
void fail_if_in_kernel(const Failure& failure);

/// The same for std::terminate, whose cause may be an exception.
void terminate_if_in_kernel();

}  // namespace kiln::debug
