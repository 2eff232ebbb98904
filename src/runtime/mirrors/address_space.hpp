// What mirrors need to know of the process's addresses.
#pragma once

#include <cstddef>
#include <span>

namespace kiln::runtime {

/// The capacity of a mirror that names none, if the device has as much.
std::size_t usual_mirror_capacity();

/// Aligned to 256 bytes. Only what is used of them takes memory. Throws OutOfMemory.
std::span<std::byte> reserve_addresses(std::size_t bytes);
/// Comes before any use of some of them. False if there is no memory for them.
bool commit_addresses(std::span<std::byte> bytes);
void release_addresses(std::span<std::byte> bytes);

/// The literals and other constants of the program or library that has this
/// `kiln_embedded_kernels`.
std::span<const std::byte> constants_beside(const char* table);

}  // namespace kiln::runtime
