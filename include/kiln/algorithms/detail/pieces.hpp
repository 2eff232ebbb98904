// How a merge sort divides its work, in the tiles and chunks forms.
//
// It sorts each of a number of segments, which for a plain sort is one. A segment is cut into
// pieces of at most a tile, and each piece is sorted alone. Passes then merge neighbouring runs of
// pieces, from the input to a spare copy and back.
//
// Longer segments need more passes. Each joins in only for the last ones, and its sorted pieces go
// to whichever copy its first pass reads. So a pass has one direction, and all end in the input.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kiln/algorithms/detail/each.hpp"
#include "kiln/algorithms/detail/sorted_segments.hpp"

namespace kiln::detail {

/// How many passes make one run of so many elements.
inline int merge_passes(std::int64_t size, std::int64_t tile) {
  return size <= tile ? 0 : std::bit_width(as_unsigned((size - 1) / tile));
}

/// Whether the spare copy has a segment's elements, when so many of its passes remain.
inline bool is_in_spare(int passes) { return passes % 2 != 0; }

struct SortPiece {
  Span segment;
  std::int32_t number;  ///< Within the segment.
  std::int32_t passes;  ///< The segment's.

  /// The first of a segment's pieces that starts at `place` or later. It may be past the end.
  static SortPiece from(std::int64_t place, const Span& segment, std::int64_t tile) {
    const std::int64_t skipped = std::max<std::int64_t>(place - segment.first, 0);
    return {segment, static_cast<std::int32_t>(count_of_parts(skipped, tile)),
            merge_passes(segment.size, tile)};
  }

  Span span(std::int64_t tile) const {
    const std::int64_t skipped = number * tile;
    return {segment.first + skipped, std::clamp<std::int64_t>(segment.size - skipped, 0, tile)};
  }
};

// Each of the two classes below numbers pieces by slots, and `next` gives the slot of the same
// segment's next piece.

class RowPieces {
 public:
  static constexpr bool has_gaps = false;

  RowPieces(Job& /*job*/, const Rows& rows, std::int64_t /*size*/, std::int64_t tile)
      : rows_(rows),
        in_row_(static_cast<std::int32_t>(count_of_parts(rows.columns, tile))),
        passes_(merge_passes(rows.columns, tile)) {}

  std::int64_t slots() const { return rows_.count() * in_row_; }
  int most_passes() const { return passes_; }
  bool has_any_with(int /*passes*/) const { return true; }

  /// If there are several in a row, fewer than 2^31 in all.
  SortPiece operator[](std::int64_t slot) const {
    const std::int64_t row =
        in_row_ == 1 ? slot
                     : static_cast<std::uint32_t>(slot) / static_cast<std::uint32_t>(in_row_);
    return {span_of(rows_, row), static_cast<std::int32_t>(slot - row * in_row_), passes_};
  }
  std::int64_t next(std::int64_t slot) const { return slot + 1; }

 private:
  Rows rows_;
  std::int32_t in_row_;
  std::int32_t passes_;
};

/// Think of the input as cut into windows of a tile's length. At most two pieces of long segments
/// start in each: one that continues a segment, and one that begins another. The first half of the
/// table has a slot for each of the former, and the second for the latter.
template <class Segments>
void find_long_piece(LongIndex1D slot, const Segments& segments, std::int64_t tile,
                     View<SortPiece> table, View<std::int32_t> most_passes) {
  const std::int64_t windows = table.size() / 2;
  const bool begins = slot >= windows;
  const std::int64_t window = (begins ? slot - windows : slot) * tile;
  const Span segment = segment_around(segments, begins ? window + tile - 1 : window);
  SortPiece piece = SortPiece::from(window, segment, tile);
  if ((piece.number == 0) != begins || piece.span(tile).size == 0) piece.passes = 0;
  table[slot] = piece;
  if (begins && piece.passes > 0) atomic::max(most_passes[0], piece.passes);
}

/// The pieces of those segments that have several. An empty slot has a piece with no passes.
class LongPieces {
 public:
  static constexpr bool has_gaps = true;

  template <class Segments>
  LongPieces(Job& job, const Segments& segments, std::int64_t size, std::int64_t tile)
      : most_passes_(merge_passes(size, tile)) {
    const auto table = job.scratch<SortPiece>(2 * count_of_parts(size, tile));
    const auto found = zeroed_scratch<std::int32_t>(job, 1);
    job.launch<find_long_piece<Segments>>(table.size(), segments, tile, table, found);
    table_ = table;
    most_passes_found_ = found;
  }

  std::int64_t slots() const { return table_.size(); }
  int most_passes() const { return most_passes_; }
  bool has_any_with(int passes) const { return most_passes_found_[0] >= passes; }

  SortPiece operator[](std::int64_t slot) const { return table_[slot]; }
  std::int64_t next(std::int64_t slot) const {
    return (slot < slots() / 2 ? slot : slot - slots() / 2) + 1;
  }

 private:
  View<const SortPiece> table_;
  View<const std::int32_t> most_passes_found_;
  std::int32_t most_passes_;  ///< As far as the host knows.
};

template <class Segments>
using PiecesOf = std::conditional_t<std::same_as<Segments, Rows>, RowPieces, LongPieces>;

}  // namespace kiln::detail
