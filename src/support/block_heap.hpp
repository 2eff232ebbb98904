// An allocator within one block of bytes, small enough for a shader to inline. Kernels and mirrors
// both use it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln {

/// Pieces lie side by side up to the `top`, each after a header, and are known by their offsets.
/// One that is freed joins its free neighbours, or the room beyond the top. The block needs no
/// clearing.
template <class Offset>
class BlockHeap {
 public:
  static constexpr Offset granule = 16;

  struct State {
    Offset top = granule;
    Offset first_free = 0;
  };

  /// The block is aligned to a granule, and its size is a multiple of that.
  BlockHeap(std::byte* block, Offset size, State& state)
      : block_(block), size_(size), state_(state) {}

  /// Zero if there is no room.
  Offset allocate(std::size_t bytes) {
    if (bytes >= size_) return 0;
    const Offset asked = (static_cast<Offset>(bytes) + sizeof(Header) + granule - 1) & -granule;
    const Offset size = asked < least_size ? least_size : asked;
    const bool fits_on_top = size <= size_ - state_.top;
    Offset piece = state_.first_free;
    for (int tries = 1; piece != 0 && header(piece).size < size; ++tries) {
      piece = fits_on_top && tries == most_tries ? 0 : links(piece).next;
    }
    if (piece != 0) {
      const Offset rest = header(piece).size - size;
      if (rest < least_size) {
        unlink(piece);
        header(piece).size |= in_use;
        return piece;
      }
      set_size(piece, rest, 0);
      piece += rest;
    } else {
      if (!fits_on_top) return 0;
      piece = state_.top;
      state_.top += size;
    }
    set_size(piece, size, in_use);
    return piece;
  }

  /// The same for an alignment that is a power of two.
  Offset allocate(std::size_t bytes, std::size_t alignment) {
    if (alignment <= granule) return allocate(bytes);
    const Offset piece = bytes < size_ && alignment < size_ ? allocate(bytes + alignment) : 0;
    if (piece == 0) return 0;
    const auto excess =
        static_cast<Offset>(reinterpret_cast<std::uintptr_t>(block_ + piece) & (alignment - 1));
    const Offset gap = static_cast<Offset>(alignment) - excess;
    header(piece + gap).size = gap | is_inner | in_use;
    return piece + gap;
  }

  /// False for most offsets that `allocate` did not give, or that have been freed.
  bool is_allocated(std::size_t offset) const {
    return offset >= granule && offset < state_.top && offset % granule == 0 &&
           (header(static_cast<Offset>(offset)).size & in_use) != 0;
  }

  /// At least as many as were asked for.
  Offset usable_bytes(Offset offset) const {
    const Offset piece = piece_of(offset);
    return piece + (header(piece).size & -granule) - static_cast<Offset>(sizeof(Header)) - offset;
  }

  void free(Offset offset) {
    Offset piece = piece_of(offset);
    Offset size = header(piece).size &= -granule;
    if (piece != granule && is_free(piece - header(piece).size_before)) {
      size += header(piece).size_before;
      piece -= header(piece).size_before;
      unlink(piece);
    }
    if (piece + size == state_.top) {
      state_.top = piece;
      return;
    }
    if (is_free(piece + size)) {
      unlink(piece + size);
      size += header(piece + size).size;
    }
    set_size(piece, size, 0);
    links(piece) = {state_.first_free, 0};
    if (state_.first_free != 0) links(state_.first_free).previous = piece;
    state_.first_free = piece;
  }

 private:
  struct Header {
    Offset size_before;
    Offset size;  ///< With a header, and these flags.
  };
  static constexpr Offset in_use = 1;
  static constexpr Offset is_inner = 2;  ///< The size is its distance from the start of its piece.

  /// In a free piece.
  struct Links {
    Offset next;
    Offset previous;
  };
  static constexpr Offset least_size = sizeof(Header) + sizeof(Links);

  /// Searching for longer would make many small holes slow every allocation.
  static constexpr int most_tries = 32;

  Header& header(Offset piece) const {
    return *reinterpret_cast<Header*>(block_ + piece - sizeof(Header));
  }
  Links& links(Offset piece) const { return *reinterpret_cast<Links*>(block_ + piece); }
  bool is_free(Offset piece) const { return (header(piece).size & in_use) == 0; }

  Offset piece_of(Offset offset) const {
    const Offset size = header(offset).size;
    return (size & is_inner) != 0 ? offset - (size & -granule) : offset;
  }

  void set_size(Offset piece, Offset size, Offset flags) {
    header(piece).size = size | flags;
    header(piece + size).size_before = size;
  }

  void unlink(Offset piece) {
    const auto [next, previous] = links(piece);
    if (next != 0) links(next).previous = previous;
    if (previous != 0) links(previous).next = next;
    if (previous == 0) state_.first_free = next;
  }

  std::byte* block_;
  Offset size_;
  State& state_;
};

}  // namespace kiln
