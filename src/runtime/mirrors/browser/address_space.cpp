#include "runtime/mirrors/address_space.hpp"

#include <cstdint>
#include <cstdlib>

#include "kiln/error.hpp"
#include "support/format.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker's name.
extern "C" const std::byte __global_base[];

namespace kiln::runtime {

std::size_t usual_mirror_capacity() { return std::size_t{32} << 20; }

std::span<std::byte> reserve_addresses(std::size_t bytes) {
  void* start = std::aligned_alloc(256, bytes);
  // To a kernel, the top bit of an address is a tag.
  if (start != nullptr &&
      reinterpret_cast<std::uintptr_t>(start) + std::uint64_t{bytes} <= INT32_MAX) {
    return {static_cast<std::byte*>(start), bytes};
  }
  std::free(start);
  throw OutOfMemory(format(
      "the page has no room for a mirror of {} bytes. Give it a smaller MirrorOptions::capacity",
      bytes));
}

bool commit_addresses(std::span<std::byte> /*bytes*/) { return true; }

void release_addresses(std::span<std::byte> bytes) { std::free(bytes.data()); }

/// The linker puts constants first, in the order of the objects, and the table's follows the
/// user's.
std::span<const std::byte> constants_beside(const char* table) {
  return {__global_base, reinterpret_cast<const std::byte*>(table)};
}

}  // namespace kiln::runtime
