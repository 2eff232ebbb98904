// Clang's vector types: lanes picked at run time, shuffles, masks, reductions and calls.
#pragma once

#include <bit>
#include <cstdint>

namespace vector_extensions {

using Words = std::uint32_t __attribute__((vector_size(16)));
using Bytes = std::uint8_t __attribute__((vector_size(16)));
using Floats = float __attribute__((vector_size(16)));

[[gnu::noinline]] inline Words stir(Words a, Words b) {
  return a * 3 + __builtin_shufflevector(a, b, 5, 0, 7, 2);
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Words a;
  __builtin_memcpy(&a, data + i % 1020, sizeof a);
  Words b = stir(a, a >> 3);
  b[i % 4] = i;
  for (std::uint32_t round = 0; round < i % 3; ++round) b = a < b ? stir(b, a) : a;
  const Bytes bytes = std::bit_cast<Bytes>(a) + std::bit_cast<Bytes>(b);
  const Floats halves = __builtin_convertvector(b & 1023, Floats) * 0.5F;
  return __builtin_reduce_add(b) + std::uint64_t{__builtin_reduce_max(bytes)} * 3 + bytes[i % 16] +
         static_cast<std::uint64_t>(halves[data[i] % 4] + halves[0]) +
         (__builtin_reduce_or(a == b) != 0);
}

}  // namespace vector_extensions
