#include "runtime/host_system.hpp"

#include <emscripten/heap.h>
#include <emscripten/stack.h>

namespace kiln::runtime {

int usable_cores() { return 1; }

std::string processor_name() { return "CPU"; }

std::int64_t host_memory_bytes() { return emscripten_get_heap_max(); }

// A page is not told. An allocation that it cannot have fails at once, though, and harmlessly.
std::int64_t available_host_memory_bytes() { return host_memory_bytes(); }

void prefer_large_pages(void* /*start*/, std::size_t /*bytes*/) {}

std::string executable_directory() { return {}; }

bool is_stack_low() {
  return emscripten_stack_get_free() <
         (emscripten_stack_get_base() - emscripten_stack_get_end()) / 4;
}

}  // namespace kiln::runtime
