// The little that a page has of an operating system.
#include <emscripten/heap.h>
#include <emscripten/stack.h>

#include <algorithm>
#include <cstdlib>

#include "os/machine.hpp"
#include "os/memory.hpp"
#include "os/process.hpp"
#include "os/threads.hpp"

namespace kiln::os {

int usable_cores() { return 1; }

std::string processor_name() { return "CPU"; }

std::int64_t host_memory_bytes() { return emscripten_get_heap_max(); }

// A page is not told. An allocation that it cannot have fails at once, though, and harmlessly.
std::int64_t available_host_memory_bytes() { return host_memory_bytes(); }

void FreeAligned::operator()(std::byte* memory) const { std::free(memory); }

AlignedBytes allocate_aligned(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) != 0) return nullptr;
  return AlignedBytes(static_cast<std::byte*>(memory));
}

void prefer_large_pages(void* /*start*/, std::size_t /*bytes*/) {}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return {};
  return value;
}

std::string executable_directory() { return {}; }

bool is_stack_low() {
  return emscripten_stack_get_free() <
         (emscripten_stack_get_base() - emscripten_stack_get_end()) / 4;
}

}  // namespace kiln::os
