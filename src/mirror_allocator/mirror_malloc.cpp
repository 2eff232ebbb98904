// In a program that has a Mirror, kilnc has the linker send these calls here, with --wrap.
#include <algorithm>
#include <cerrno>
#include <cstring>

#include "os/wrapped.hpp"
#include "runtime/mirrors/allocations.hpp"

using namespace kiln::runtime;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

void* __real_malloc(std::size_t bytes);
void* __real_calloc(std::size_t count, std::size_t size);
void* __real_realloc(void* old, std::size_t bytes);
void __real_free(void* pointer);

void* __wrap_malloc(std::size_t bytes) {
  return is_filling_mirror() ? allocate_in_mirror(bytes) : KILN_REAL(malloc)(bytes);
}

void __wrap_free(void* pointer) {
  if (!free_in_mirror(pointer)) KILN_REAL(free)(pointer);
}

void* __wrap_calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  if (!is_filling_mirror() || __builtin_mul_overflow(count, size, &bytes))
    return KILN_REAL(calloc)(count, size);
  void* memory = allocate_in_mirror(bytes);
  return memory != nullptr ? std::memset(memory, 0, bytes) : nullptr;
}

/// What was allocated outside a mirror stays outside.
void* __wrap_realloc(void* old, std::size_t bytes) {
  if (old == nullptr) return __wrap_malloc(bytes);
  const std::size_t room = usable_bytes_in_mirror(old);
  if (room == 0) return KILN_REAL(realloc)(old, bytes);
  void* moved = __wrap_malloc(bytes);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, old, std::min(bytes, room));
  free_in_mirror(old);
  return moved;
}

#if defined(_WIN32)
void* __wrap__aligned_malloc(std::size_t bytes, std::size_t alignment) {
  return is_filling_mirror() ? allocate_in_mirror(bytes, alignment)
                             : KILN_REAL(_aligned_malloc)(bytes, alignment);
}

void __wrap__aligned_free(void* pointer) {
  if (!free_in_mirror(pointer)) KILN_REAL(_aligned_free)(pointer);
}
#else
void* __real_aligned_alloc(std::size_t alignment, std::size_t bytes);
int __real_posix_memalign(void** result, std::size_t alignment, std::size_t bytes);

void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return is_filling_mirror() ? allocate_in_mirror(bytes, alignment)
                             : __real_aligned_alloc(alignment, bytes);
}

int __wrap_posix_memalign(void** result, std::size_t alignment, std::size_t bytes) {
  if (!is_filling_mirror()) return __real_posix_memalign(result, alignment, bytes);
  *result = allocate_in_mirror(bytes, alignment);
  return *result != nullptr ? 0 : ENOMEM;
}
#endif

char* __wrap_strdup(const char* text) {
  const std::size_t bytes = std::strlen(text) + 1;
  void* copy = __wrap_malloc(bytes);
  return copy != nullptr ? static_cast<char*>(std::memcpy(copy, text, bytes)) : nullptr;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
