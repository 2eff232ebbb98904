#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "os/memory.hpp"

namespace kiln::debug {

/// The shared memory of one group. Each array is an allocation of its own, for sanitizers to guard,
/// and starts as a pattern that is a NaN as a float and huge as an integer.
class SharedMemory {
 public:
  explicit SharedMemory(std::uint32_t dynamic_bytes) : dynamic_bytes_(dynamic_bytes) {}

  /// The array of the calling place. Had every call been inlined, the call stack would be that.
  std::byte* array_of_caller(std::uint32_t bytes, std::uint32_t alignment);

  std::byte* dynamic();
  std::uint32_t dynamic_bytes() const { return dynamic_bytes_; }

 private:
  using Array = os::AlignedBytes;

  static Array allocate(std::uint32_t bytes, std::uint32_t alignment);

  std::map<std::vector<std::uintptr_t>, Array> by_call_stack_;
  std::uint32_t dynamic_bytes_;
  Array dynamic_;
};

}  // namespace kiln::debug
