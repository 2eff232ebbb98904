// The functions of C that allocate, on the thread's heap. Running out is a fault, never a null.
#pragma once

#include <cstring>

#include "image/thread_memory.hpp"
#include "kiln/detail/intrinsics.hpp"
#include "support/block_heap.hpp"

extern "C" {
extern std::byte kiln_heap[];
std::uint32_t kiln_heap_bytes();
}

namespace kiln::kernel_library {

using Heap = BlockHeap<std::uint32_t>;

inline thread_local Heap::State heap_state;

inline Heap heap() { return {kiln_heap, kiln_heap_bytes(), heap_state}; }

inline void* pointer_to(std::uint32_t offset, std::size_t bytes) {
  kiln_require(offset != 0, thread_memory::heap_is_full, kiln_heap_bytes(),
               static_cast<std::int64_t>(bytes));
  return kiln_heap + offset;
}

inline constexpr const char* was_not_allocated =
    "it freed memory that the thread did not allocate, such as a mirror's, or freed some twice";

inline std::uint32_t offset_of(void* pointer) {
  const auto offset = static_cast<std::size_t>(static_cast<std::byte*>(pointer) - kiln_heap);
  kiln_require(heap().is_allocated(offset), was_not_allocated, 0, 0);
  return static_cast<std::uint32_t>(offset);
}

[[gnu::noinline]] inline void* allocate(std::size_t bytes) {
  return pointer_to(heap().allocate(bytes), bytes);
}
[[gnu::noinline]] inline void release(void* pointer) { heap().free(offset_of(pointer)); }

// NOLINTBEGIN(misc-definitions-in-headers): only library.cpp includes it.
extern "C" {

void* kiln_heap_malloc(std::size_t bytes) {
  return __builtin_assume_aligned(allocate(bytes), Heap::granule);
}

void kiln_heap_free(void* pointer) {
  if (pointer != nullptr) release(pointer);
}

/// For a kernel that never allocates.
void kiln_heap_free_without_heap(void* pointer) {
  kiln_require(pointer == nullptr, was_not_allocated, 0, 0);
}

void* kiln_heap_calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) bytes = SIZE_MAX / 2;
  return std::memset(kiln_heap_malloc(bytes), 0, bytes);
}

void* kiln_heap_realloc(void* old, std::size_t bytes) {
  const std::size_t room = old == nullptr ? 0 : heap().usable_bytes(offset_of(old));
  if (old != nullptr && bytes <= room) return old;
  void* grown = kiln_heap_malloc(bytes);
  if (old == nullptr) return grown;
  std::memcpy(grown, old, room);
  release(old);
  return grown;
}

void* kiln_heap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return pointer_to(heap().allocate(bytes, alignment), bytes);
}

int kiln_heap_posix_memalign(void** result, std::size_t alignment, std::size_t bytes) {
  *result = kiln_heap_aligned_alloc(alignment, bytes);
  return 0;
}

char* kiln_heap_strdup(const char* text) {
  const std::size_t bytes = std::strlen(text) + 1;
  return static_cast<char*>(std::memcpy(kiln_heap_malloc(bytes), text, bytes));
}
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace kiln::kernel_library
