#pragma once

#include <cstdint>

namespace kiln::wasm {

inline constexpr std::uint64_t page_bytes = 1 << 16;
inline constexpr std::uint64_t most_pages = 1 << 16;

/// Nothing lies below this address. An instruction's own offset is added without wrapping, which is
/// right for an offset up to this: the pointer that it is added to cannot have wrapped below zero.
inline constexpr std::uint32_t lowest_address = page_bytes;

/// Of a vector.
inline constexpr std::uint32_t lanes = 4;

struct Target {
  /// Several workers run the kernel at once, over shared memory. Otherwise one does, and needs no
  /// atomic instructions.
  bool shared = true;

  /// The engine has Relaxed SIMD, and its multiply-add rounds once. An engine keeps to its choice.
  bool fuses = false;

  bool ignores_cost = false;  ///< See VectorTarget.
};

}  // namespace kiln::wasm
