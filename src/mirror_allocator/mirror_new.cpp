// The standard library's own operators are in a shared object, whose calls of malloc the linker
// cannot wrap. So a program that has a Mirror, and no operators of its own, gets these. Each form
// is here, or else a sanitizer's could meet one of kiln's.
#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

void* allocate(std::size_t bytes, std::align_val_t wanted = {}) {
  const auto alignment = static_cast<std::size_t>(wanted);
  for (bytes = std::max<std::size_t>(bytes, 1);;) {
    void* memory = nullptr;
    if (alignment <= alignof(std::max_align_t)) {
      memory = std::malloc(bytes);
    } else if (posix_memalign(&memory, alignment, bytes) != 0) {
      memory = nullptr;
    }
    if (memory != nullptr) return memory;
    const std::new_handler make_room = std::get_new_handler();
    if (make_room == nullptr) throw std::bad_alloc();
    make_room();
  }
}

void* allocate_or_null(std::size_t bytes, std::align_val_t alignment = {}) noexcept try {
  return allocate(bytes, alignment);
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-*-parameter*, bugprone-macro-parentheses)
#define KILN_REPLACE(New, Delete)                                                              \
  void* operator New(std::size_t bytes) { return allocate(bytes); }                            \
  void* operator New(std::size_t bytes, std::align_val_t to) { return allocate(bytes, to); }   \
  void* operator New(std::size_t bytes, const std::nothrow_t&) noexcept {                      \
    return allocate_or_null(bytes);                                                            \
  }                                                                                            \
  void* operator New(std::size_t bytes, std::align_val_t to, const std::nothrow_t&) noexcept { \
    return allocate_or_null(bytes, to);                                                        \
  }                                                                                            \
  void operator Delete(void* memory) noexcept { std::free(memory); }                           \
  void operator Delete(void* memory, std::size_t) noexcept { std::free(memory); }              \
  void operator Delete(void* memory, std::align_val_t) noexcept { std::free(memory); }         \
  void operator Delete(void* memory, std::size_t, std::align_val_t) noexcept {                 \
    std::free(memory);                                                                         \
  }                                                                                            \
  void operator Delete(void* memory, const std::nothrow_t&) noexcept { std::free(memory); }    \
  void operator Delete(void* memory, std::align_val_t, const std::nothrow_t&) noexcept {       \
    std::free(memory);                                                                         \
  }

KILN_REPLACE(new, delete)
KILN_REPLACE(new[], delete[])
// NOLINTEND(readability-*-parameter*, bugprone-macro-parentheses)
