// How merges are shared out, in the tiles and chunks forms. Their output is cut into tiles, and one
// kernel searches for where each tile starts in the two runs. Another can then
// merge each tile alone. This is the "merge path" of Odeh, Green and others.
//
// A set of merges is a TwoInputs or a MergePass. It numbers its tiles by slots.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/algorithms/detail/pairs.hpp"
#include "kiln/algorithms/detail/pieces.hpp"
#include "kiln/algorithms/detail/search.hpp"

namespace kiln::detail {

/// One tile of the merge of two runs. The merge's output starts at the same index as its left run.
struct MergeTile {
  Span left, right;
  std::int64_t done;   ///< How many elements the tiles before this one have.
  std::int32_t count;  ///< Zero in an empty slot.

  static MergeTile of(const Span& left, const Span& right, std::int64_t done, std::int64_t tile) {
    return {left, right, done,
            static_cast<std::int32_t>(std::min(left.size + right.size - done, tile))};
  }

  bool is_last() const { return done + count == left.size + right.size; }
};

struct TwoInputs {
  static constexpr bool has_gaps = false;

  std::int64_t left_size, right_size, tile;

  std::int64_t slots() const { return count_of_parts(left_size + right_size, tile); }
  bool has_work() const { return true; }
  MergeTile operator[](std::int64_t slot) const {
    return MergeTile::of({0, left_size}, {0, right_size}, slot * tile, tile);
  }
  std::int64_t next(std::int64_t slot) const { return slot + 1; }
};

/// One pass of a merge sort, which has a tile in the place of each piece.
template <class Pieces>
struct MergePass {
  static constexpr bool has_gaps = Pieces::has_gaps;

  Pieces pieces;
  std::int64_t tile;
  std::int32_t remaining;  ///< How many passes are left, with this one.

  std::int64_t slots() const { return pieces.slots(); }
  bool has_work() const { return pieces.has_any_with(remaining); }
  MergeTile operator[](std::int64_t slot) const {
    const SortPiece piece = pieces[slot];
    if (has_gaps && piece.passes < remaining) return {};
    const std::uint32_t in_run = 1U << (piece.passes - remaining);
    const std::uint32_t in_merge = piece.number & (2 * in_run - 1);
    const std::int64_t run = in_run * tile;
    const std::int64_t left = piece.segment.first + (piece.number - in_merge) * tile;
    const std::int64_t right = std::min(left + run, piece.segment.end());
    const std::int64_t end = std::min(right + run, piece.segment.end());
    return MergeTile::of({left, right - left}, {right, end - right}, in_merge * tile, tile);
  }
  std::int64_t next(std::int64_t slot) const { return pieces.next(slot); }
};

/// Where a tile starts in each input and in the output.
struct alignas(16) TileStart {
  std::int64_t left, right, out;
  std::int32_t count;
  std::int32_t least_left, most_left;  ///< How many the runs' ends let it take from the left.

  static TileStart of(const MergeTile& tile, std::int64_t from_left) {
    const auto at_most_count = [&](std::int64_t rest) {
      return static_cast<std::int32_t>(std::min<std::int64_t>(rest, tile.count));
    };
    const std::int64_t from_right = tile.done - from_left;
    return {.left = tile.left.first + from_left,
            .right = tile.right.first + from_right,
            .out = tile.left.first + tile.done,
            .count = tile.count,
            .least_left = tile.count - at_most_count(tile.right.size - from_right),
            .most_left = at_most_count(tile.left.size - from_left)};
  }

  /// The limits decide it for a merge's last tile, whose `next` can be anything. They also keep an
  /// inconsistent comparison within the runs.
  std::int32_t left_count(const TileStart& next) const {
    const auto distance = static_cast<std::int32_t>(as_unsigned(next.left) - as_unsigned(left));
    return std::clamp(distance, least_left, most_left);
  }
};

template <class Key>
[[gnu::always_inline]] inline TileStart search_start(const MergeTile& tile, View<const Key> left,
                                                     View<const Key> right, const auto& before) {
  const auto overtakes = [&](std::int64_t in_right, std::int64_t in_left) {
    return before(right[tile.right.first + in_right], left[tile.left.first + in_left]);
  };
  return TileStart::of(tile,
                       taken_from_left(tile.done, tile.left.size, tile.right.size, overtakes));
}

template <class Key, class Before, class Merges>
void find_start(LongIndex1D slot, View<const Key> left, View<const Key> right, const Merges& merges,
                const Before& before, View<TileStart> starts) {
  if (merges.has_work()) starts[slot] = search_start(merges[slot], left, right, before);
}

/// With one more, to be the last one's `next`.
inline View<TileStart> scratch_starts(Job& job, std::int64_t slots) {
  return job.scratch<TileStart>(slots + 1);
}

template <class Key, class Before, class Merges>
void find_starts(Job& job, View<const Key> left, View<const Key> right, const Merges& merges,
                 const Before& before, View<TileStart> starts) {
  job.launch<find_start<Key, Before, Merges>>(merges.slots(), left, right, merges, before, starts);
}

/// The inputs and the output, of a launch or of one tile.
template <class Key, class Value>
struct MergeViews {
  ConstPairs<Key, Value> left, right;
  Pairs<Key, Value> out;

  [[gnu::always_inline]] MergeViews of_tile(const TileStart& start, const TileStart& next) const {
    const std::int32_t left_count = start.left_count(next);
    return {left.subview(start.left, left_count),
            right.subview(start.right, start.count - left_count),
            out.subview(start.out, start.count)};
  }
};

/// Calls `merge(views, pass, starts)` for each pass that makes the sorted pieces one run.
template <class Key, class Value, class Pieces>
void merge_pieces(Job& job, const Pairs<Key, Value>& data, const Pairs<Key, Value>& spare,
                  const Pieces& pieces, std::int64_t tile, auto merge) {
  if (pieces.most_passes() == 0) return;
  const View<TileStart> starts = scratch_starts(job, pieces.slots());
  for (int remaining = pieces.most_passes(); remaining > 0; --remaining) {
    const bool is_back = is_in_spare(remaining);
    const ConstPairs<Key, Value> from = (is_back ? spare : data).read_only();
    merge(MergeViews<Key, Value>{from, from, is_back ? data : spare},
          MergePass<Pieces>{pieces, tile, remaining}, starts);
  }
}

}  // namespace kiln::detail
