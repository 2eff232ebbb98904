// Memory that `new` cannot give.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace kiln::os {

struct FreeAligned {
  void operator()(std::byte* memory) const;
};
using AlignedBytes = std::unique_ptr<std::byte, FreeAligned>;

/// Null if there is no room. The alignment is a power of two.
AlignedBytes allocate_aligned(std::size_t bytes, std::size_t alignment);

/// A hint for a large allocation, which saves page faults and address translation.
void prefer_large_pages(void* start, std::size_t bytes);

// A page has none of the rest.

/// How many addresses the process may have in all.
std::size_t address_limit();

/// Whole pages, which take no memory yet. Empty if there is no room.
std::span<std::byte> reserve(std::size_t bytes);
/// Makes some of them ready for use. Returns false if there is no memory for them.
bool commit(std::span<std::byte> reserved);

/// Lets machine code in them run, and nothing change it. Returns false if the system refuses.
bool make_executable(std::span<std::byte> committed);

void release(std::span<std::byte> pages);

/// The part of the program or a library that has this address, and whose bytes all have the same
/// protection.
std::span<const std::byte> segment_around(const void* address);

}  // namespace kiln::os
