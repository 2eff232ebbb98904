#include "backends/debug/kernel_thread.hpp"

#include <cxxabi.h>

#include <cstring>
#include <exception>
#include <memory>
#include <utility>

#include "os/jump.hpp"
#include "os/threads.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::debug {

struct KernelThread {
  KernelThread(const runtime::Extent& its_index, Group* its_group)
      : index(its_index), group(its_group) {}

  const runtime::Extent& index;
  Group* group;
  std::jmp_buf exit;
  Failure failure;
  std::exception_ptr exception;

  /// Not null if the launch was made from a `catch` block.
  std::exception_ptr hosts_exception = std::current_exception();
};

namespace {

thread_local KernelThread* current = nullptr;

/// A thread may change a `mutable` member. The copy is aligned as well as the original.
struct OwnArguments {
  explicit OwnArguments(std::span<const std::byte> bytes) {
    constexpr std::uint64_t page = 4096;
    const std::size_t alignment =
        alignment_after(page, reinterpret_cast<std::uintptr_t>(bytes.data()));
    std::size_t room = bytes.size() + alignment;
    memory = std::make_unique_for_overwrite<std::byte[]>(room);
    start = memory.get();
    std::memcpy(std::align(alignment, bytes.size(), start, room), bytes.data(), bytes.size());
  }

  std::unique_ptr<std::byte[]> memory;
  void* start;
};

// A function apart, because the locals of one that calls setjmp are unreliable after the jump.
[[gnu::noinline]] bool runs_to_its_end(KernelThread& thread, KernelEntry entry,
                                       const void* arguments) {
  if (KILN_SET_JUMP(thread.exit) != 0) {  // NOLINT(modernize-avoid-setjmp-longjmp)
    os::recover_from_fault();
    return false;
  }
  try {
    entry(arguments);
    return true;
  } catch (...) {
    thread.exception = std::current_exception();
    return false;
  }
}

std::string describe(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    return format("an exception was thrown: {}", error.what());
  } catch (...) {
    return "an exception was thrown";
  }
}

}  // namespace

runtime::Extent index_at(std::int64_t position, const runtime::Extent& extent) {
  const std::int64_t row = position / extent[0];
  return {position % extent[0], row % extent[1], row / extent[1]};
}

std::optional<std::string> run_thread(KernelEntry entry, std::span<const std::byte> arguments,
                                      const runtime::Extent& index, Group* group) {
  const OwnArguments own(arguments);
  KernelThread thread(index, group);
  current = &thread;
  const bool succeeded = runs_to_its_end(thread, entry, own.start);
  current = nullptr;
  if (succeeded) return {};
  return thread.exception ? describe(thread.exception) : describe(thread.failure);
}

bool is_in_kernel() { return current != nullptr; }

const runtime::Extent& current_index() {
  ensure(current != nullptr, "only a kernel asks for its index");
  return current->index;
}

Group* current_group() { return current != nullptr ? current->group : nullptr; }

OutsideKernel::OutsideKernel() : paused_(std::exchange(current, nullptr)) {}
OutsideKernel::~OutsideKernel() { current = paused_; }

std::string describe(const Failure& failure) {
  const ir::Site site{failure.message, failure.file != nullptr ? failure.file : "",
                      static_cast<std::uint32_t>(failure.line)};
  return runtime::describe_site(site, failure.operands,
                                failure.quotation != nullptr ? failure.quotation : "");
}

void fail_if_in_kernel(const Failure& failure) {
  if (current == nullptr) return;
  current->failure = failure;
  std::longjmp(current->exit, 1);  // NOLINT(modernize-avoid-setjmp-longjmp): no destructor may run.
}

void terminate_if_in_kernel() {
  if (current == nullptr) return;
  if (std::current_exception() != current->hosts_exception) {
    current->exception = std::current_exception();
    abi::__cxa_end_catch();  // std::terminate counts as a handler, and this one never returns.
  }
  fail_if_in_kernel({"std::terminate was called"});
}

}  // namespace kiln::debug
