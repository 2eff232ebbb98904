#include "os/thread_slot.hpp"

#include <atomic>

#include "os/windows/win32.hpp"

namespace kiln::os {
namespace {

constinit std::atomic<DWORD> slot = TLS_OUT_OF_INDEXES;

}  // namespace

void* thread_slot() noexcept {
  const DWORD index = slot;
  if (index == TLS_OUT_OF_INDEXES) return nullptr;
  const DWORD error = GetLastError();  // TlsGetValue clears it.
  void* value = TlsGetValue(index);
  SetLastError(error);
  return value;
}

void set_thread_slot(void* value) noexcept {
  if (DWORD none = TLS_OUT_OF_INDEXES; slot == none) {
    const DWORD index = TlsAlloc();
    if (!slot.compare_exchange_strong(none, index)) TlsFree(index);
  }
  TlsSetValue(slot, value);
}

}  // namespace kiln::os
