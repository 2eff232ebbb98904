#include "runtime/mirrors/address_space.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "os/memory.hpp"
#include "support/format.hpp"

namespace kiln::runtime {

std::size_t usual_mirror_capacity() {
  return std::min(std::size_t{16} << 30, os::address_limit() / 16);
}

std::span<std::byte> reserve_addresses(std::size_t bytes) {
  if (const std::span<std::byte> pages = os::reserve(bytes); !pages.empty()) return pages;
  throw OutOfMemory(
      format("cannot reserve {} bytes of addresses for a mirror. Give it a smaller "
             "MirrorOptions::capacity",
             bytes));
}

bool commit_addresses(std::span<std::byte> bytes) { return os::commit(bytes); }

void release_addresses(std::span<std::byte> bytes) { os::release(bytes); }

std::span<const std::byte> constants_beside(const char* table) { return os::segment_around(table); }

}  // namespace kiln::runtime
