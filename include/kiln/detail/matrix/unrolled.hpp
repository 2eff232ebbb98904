// What lets one piece of C++ serve tiles of any shape. Their sizes are constants only at launch, so
// that is when loops over them are unrolled, and their arrays become registers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/detail/loop_hints.hpp"
#include "kiln/detail/matrix/intrinsics.hpp"

namespace kiln::detail::matrix {

inline MatrixUnit unit_of_device() { return static_cast<MatrixUnit>(kiln_matrix_unit()); }

/// Calls `body` with each number below `count`.
template <class Body>
KILN_DETAIL_COOPERATES void unrolled(int count, const Body& body) {
  static_cast<void>(kiln_matrix_unit());  // What asks that is inlined, and so sees its count.
#if defined(__clang__)
#pragma clang loop unroll(full)
#endif
  for (int index = 0; index < count; ++index) body(index);
}

/// `count` elements that move to or from memory in one access.
template <class T, int count>
struct alignas(std::min<std::size_t>(count * sizeof(T), 16)) Piece {
  T elements[count];
};

/// The bytes that a piece of `count` elements is aligned to.
template <class T>
constexpr int piece_alignment(int count) {
  return std::min(count * int{sizeof(T)}, 16);
}

/// Reads `count` elements, a power of two up to `most`, from a place that is aligned for them.
template <int most, class T>
[[gnu::always_inline]] inline void read_piece(const T* from, int count, T* to) {
  if constexpr (most > 1) {
    if (count < most) return read_piece<most / 2>(from, count, to);
  }
  Piece<T, most> piece;
  __builtin_memcpy(&piece, reinterpret_cast<const Piece<T, most>*>(from), sizeof piece);
  __builtin_memcpy(to, &piece, sizeof piece);
}

/// The same, to such a place.
template <int most, class T>
[[gnu::always_inline]] inline void write_piece(const T* from, int count, T* to) {
  if constexpr (most > 1) {
    if (count < most) return write_piece<most / 2>(from, count, to);
  }
  Piece<T, most> piece;
  __builtin_memcpy(&piece, from, sizeof piece);
  __builtin_memcpy(reinterpret_cast<Piece<T, most>*>(to), &piece, sizeof piece);
}

/// Shared memory. Each call has its `own`, and all calls share each of the others.
enum class Area : std::uint8_t { own, slices, spilled_tile };

template <class T>
[[gnu::always_inline]] inline T* shared_elements(int count, Area area, int alignment = 16) {
  return static_cast<T*>(kiln_view_address(kiln_allocate_shared(
      static_cast<std::uint32_t>(count) * std::uint32_t{sizeof(T)},
      static_cast<std::uint32_t>(alignment), static_cast<std::uint32_t>(area))));
}

}  // namespace kiln::detail::matrix
