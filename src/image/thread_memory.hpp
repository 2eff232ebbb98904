// A thread's stack and heap. In a kernel's IR each is a local variable with its name, and a
// function with no body gives its size. Specialisation decides both.
#pragma once

#include <cstdint>

namespace kiln::thread_memory {

struct Part {
  const char* name;
  const char* symbol;            ///< In the front end, the global of its bytes,
  const char* address_function;  ///< and later what the entry calls for their address.
  const char* size_function;
  std::uint32_t usual_bytes;
};

inline constexpr Part stack{"(stack)", "kiln_stack", "kiln_stack_address", "kiln_stack_bytes",
                            16 << 10};
inline constexpr Part heap{"(heap)", "kiln_heap", "kiln_heap_address", "kiln_heap_bytes", 64 << 10};

/// Each starts at a multiple of this, and so does its size.
inline constexpr std::uint32_t alignment = 64;

struct Sizes {
  std::uint32_t stack = thread_memory::stack.usual_bytes;
  std::uint32_t heap = thread_memory::heap.usual_bytes;

  bool operator==(const Sizes&) const = default;
};

/// In a fragment shader they are arrays, which a browser clears for each pixel.
inline constexpr Sizes usual_on_webgl{2 << 10, 4 << 10};

inline constexpr const char* stack_is_full =
    "the thread's stack of {0} bytes is full. Unless the recursion has no end, raise "
    "AcceleratorOptions::stack_bytes or KILN_STACK_SIZE";
inline constexpr const char* heap_is_full =
    "the thread's heap of {0} bytes has no room for {1} more. Raise AcceleratorOptions::heap_bytes "
    "or KILN_HEAP_SIZE";

}  // namespace kiln::thread_memory
