// A part of an operand in shared memory, as tensor cores read it.
//
// It keeps the direction that it has in the buffer, and a *line* runs that way. Lines are cut into
// blocks of 128 bytes, and those into chunks of 16. Each line has its chunks in another order,
// which is the swizzle, so that reading down the lines meets every bank.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/detail/matrix/layout.hpp"
#include "kiln/detail/matrix/ptx.hpp"

namespace kiln::detail::matrix {

inline constexpr int block_bytes = 128;
inline constexpr int swizzle_alignment = 8 * block_bytes;

template <class In>
struct Swizzled {
  static constexpr int size = sizeof(In);
  static constexpr int chunk_bytes = 16;
  static constexpr int chunk = chunk_bytes / size;
  static constexpr int block = block_bytes / size;

  int address = 0;
  Index2D extent;    ///< The depth and the breadth.
  bool along_depth;  ///< Whether the lines are.

  int lines() const { return along_depth ? extent.y : extent.x; }
  int blocks() const { return ((along_depth ? extent.x : extent.y) + block - 1) / block; }
  int bytes() const { return blocks() * lines() * block_bytes; }
  Swizzled at(int start) const { return {start, extent, along_depth}; }
  Swizzled transposed() const { return {address, swapped(extent), !along_depth}; }

  /// Starts the copy of the thread's chunks.
  void fetch(const TileLayout& layout, const Operand<In>& operand) const {
    const Operand<In> from = by_lines(operand);
    const int count = blocks() * rounds(layout);
    if (is_whole(operand)) {
      fetch_whole(layout, operand);
    } else if (can_copy(from)) {
      unrolled(count, [&](int index) { with_chunk(layout, from, index, copy_part); });
    } else {
      KILN_DETAIL_ROLLED
      for (int index = 0; index < count; ++index) with_chunk(layout, from, index, gather);
      if (layout.unit == MatrixUnit::warpgroups) ptx::publish_to_warpgroups();
    }
  }

  /// Whether all its chunks are in the operand, and aligned there.
  bool is_whole(const Operand<In>& operand) const {
    const Operand<In> from = by_lines(operand);
    return can_copy(from) && from.covers({blocks() * block, lines()});
  }

  /// As `fetch` if so, with no branch.
  void fetch_whole(const TileLayout& layout, const Operand<In>& operand) const {
    unrolled(blocks() * rounds(layout),
             [&](int index) { with_chunk(layout, by_lines(operand), index, copy_whole); });
  }

  /// A warp's registers for 16 of the breadth and one instruction's depth, from `first` on. They
  /// are quarters: the left side of a product goes along the breadth first, and the right along the
  /// depth.
  void read(int lane, Index2D first, bool is_left, ptx::Word<In>* words) const {
    const auto quarter = [&](int number) {
      const Index2D half =
          is_left ? Index2D{number >> 1, number & 1} : Index2D{number & 1, number >> 1};
      return Index2D{half.x * ptx::depth_of<In> / 2, half.y * 8};
    };
    if constexpr (size < 8) {
      if (along_depth || size == 2) {
        const Index2D own = along_lines(quarter(lane >> 3));
        return ptx::load_matrices(words, place(along_lines(first), {own.x, own.y + (lane & 7)}),
                                  !along_depth);
      }
    }
    unrolled(4, [&](int number) {
      const Index2D start = first + quarter(number);
      const auto address_at = [&](int depth) {
        return place(along_lines(start), along_lines({depth, lane >> 2}));
      };
      if constexpr (size == 1) {
        words[number] = 0;
        unrolled(4, [&](int k) {
          words[number] |= ptx::load_byte(address_at((lane & 3) * 4 + k)) << 8 * k;
        });
      } else {
        words[number] = ptx::load<ptx::Word<In>>(address_at(lane & 3));
      }
    });
  }

  /// Whether a warpgroup can read it.
  bool can_describe() const { return along_depth ? size < 8 : size == 2 && extent.y % block == 0; }

  /// From `first` on. Eight lines are 1024 bytes apart, and the top bits name this swizzle.
  ptx::Described describe(Index2D first) const {
    // Each field counts 16 bytes. The address stays apart, so that the rest is mostly a constant.
    const int low = (address >> 4) +
                    ((unswizzled(along_lines(first)) >> 4) + (lines() * block_bytes >> 4 << 16));
    const std::uint64_t high = swizzle_alignment >> 4 | 1U << 30;
    return {high << 32 | static_cast<std::uint32_t>(low), along_depth ? 0 : 1};
  }

 private:
  Index2D along_lines(Index2D place) const { return along_depth ? place : swapped(place); }

  Operand<In> by_lines(const Operand<In>& operand) const {
    return along_depth ? operand : operand.transposed();
  }

  static bool can_copy(const Operand<In>& from) {
    return from.has_aligned_rows(chunk_bytes) && from.corner.x >= 0 &&
           ptx::is_global(first_element<const In>(ViewAccess::origin(from.matrix)));
  }

  /// Eight threads share a line of a block.
  int rounds(const TileLayout& layout) const { return (lines() * 8 - 1) / layout.threads() + 1; }

  void with_chunk(const TileLayout& layout, const Operand<In>& from, int index,
                  const auto& copy) const {
    const Index2D own{(layout.thread() & 7) * chunk, layout.thread() >> 3};
    const int lines_at_once = layout.threads() / 8;
    const Index2D first{index / rounds(layout) * block, index % rounds(layout) * lines_at_once};
    if (first.y + lines_at_once > lines() && first.y + own.y >= lines()) return;
    copy(place(first, own), from.moved(own), first);
  }

  int unswizzled(Index2D place) const {
    return (place.x / block * lines() + place.y) * block_bytes + place.x % block * size;
  }

  /// The address of `first + own`, along and down the lines. Most of `first` becomes a constant
  /// offset. The two share no bits along the lines.
  int place(Index2D first, Index2D own) const {
    const int line = own.y + (first.y & 7);
    // What is read by words takes two chunks of four lines at a time, and ldmatrix one of eight.
    const bool by_words = size == 8 || (size == 4 && !along_depth);
    const int swizzle = (by_words ? (line & 3) * 2 : line & 7) * chunk_bytes;
    const int within = (own.x * size ^ swizzle) ^ (first.x & (block - 1)) * size;
    return address + (line * block_bytes + within) + unswizzled({first.x & -block, first.y & -8});
  }

  static void copy_whole(int to, const Operand<In>& from, Index2D first) {
    ptx::copy_chunk(to, from.address(first));
  }

  static void copy_part(int to, const Operand<In>& from, Index2D first) {
    const int left_over = from.matrix.extent().x - from.corner.x - first.x;
    const int count = from.has(first) ? std::min(left_over, chunk) : 0;
    ptx::copy_part_of_chunk(to, from.address(first), count * size);
  }

  static void gather(int to, const Operand<In>& from, Index2D first) {
    In elements[chunk];
    unrolled(chunk, [&](int x) { elements[x] = from[{first.x + x, first.y}]; });
    std::uint32_t words[4];
    __builtin_memcpy(words, elements, sizeof words);
    ptx::store_chunk(to, words);
  }
};

}  // namespace kiln::detail::matrix
