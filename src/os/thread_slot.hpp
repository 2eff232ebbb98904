#pragma once

namespace kiln::os {

/// One pointer for each thread, null at first, which `malloc` may read. It cannot read a
/// thread_local with MinGW, where a thread's first use of one calls `malloc`.
#if defined(_WIN32)
void* thread_slot() noexcept;
void set_thread_slot(void* value) noexcept;
#else
inline constinit thread_local void* value_in_thread_slot = nullptr;
inline void* thread_slot() noexcept { return value_in_thread_slot; }
inline void set_thread_slot(void* value) noexcept { value_in_thread_slot = value; }
#endif

}  // namespace kiln::os
