// Eigen asks the processor for the sizes of its caches, even for matrices of a fixed size. They
// only decide how it divides large products into blocks.
#pragma once

#include <cstddef>

/// Stands for Eigen::internal::manage_caching_sizes.
// NOLINTNEXTLINE(misc-definitions-in-headers): only library.cpp includes it.
extern "C" void kiln_cache_sizes(int /*action*/, std::ptrdiff_t* first, std::ptrdiff_t* second,
                                 std::ptrdiff_t* third) {
  *first = 32 << 10;
  *second = 256 << 10;
  *third = 2 << 20;
}
