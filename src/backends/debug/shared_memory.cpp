#include "backends/debug/shared_memory.hpp"

#include <unwind.h>

#include <algorithm>
#include <new>

namespace kiln::debug {
namespace {

constexpr std::uint32_t poison = 0x7FF7'DEAD;
constexpr std::uint32_t least_alignment = 16;

std::vector<std::uintptr_t> call_stack() {
  std::vector<std::uintptr_t> addresses;
  const auto add = [](_Unwind_Context* frame, void* list) {
    static_cast<decltype(addresses)*>(list)->push_back(_Unwind_GetIP(frame));
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(add, &addresses);
  return addresses;
}

}  // namespace

std::byte* SharedMemory::array_of_caller(std::uint32_t bytes, std::uint32_t alignment) {
  Array& array = by_call_stack_[call_stack()];
  if (!array) array = allocate(bytes, alignment);
  return array.get();
}

std::byte* SharedMemory::dynamic() {
  if (!dynamic_) dynamic_ = allocate(dynamic_bytes_, least_alignment);
  return dynamic_.get();
}

SharedMemory::Array SharedMemory::allocate(std::uint32_t bytes, std::uint32_t alignment) {
  Array array = os::allocate_aligned(bytes, std::max(alignment, least_alignment));
  if (!array) throw std::bad_alloc();
  for (std::uint32_t at = 0; at < bytes; ++at) {
    array.get()[at] = static_cast<std::byte>(poison >> (at % 4 * 8));
  }
  return array;
}

}  // namespace kiln::debug
