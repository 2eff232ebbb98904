// What mirror_allocator asks of the mirrors. Any thread may call these at any time, and none
// allocates.
#pragma once

#include <cstddef>

namespace kiln::runtime {

/// Whether this thread is building or editing one.
bool is_filling_mirror() noexcept;

/// From that one. Null if it is full.
void* allocate_in_mirror(std::size_t bytes, std::size_t alignment = 1) noexcept;

/// Returns false, and does nothing, if the pointer is into none.
bool free_in_mirror(void* pointer) noexcept;

/// Zero if the pointer is into none.
std::size_t usable_bytes_in_mirror(void* pointer) noexcept;

}  // namespace kiln::runtime
