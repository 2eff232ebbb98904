// A part of a tile, and the folds of the segments in it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "kiln/algorithms/detail/headed.hpp"
#include "kiln/algorithms/detail/tiles/tile.hpp"
#include "kiln/detail/folds.hpp"
#include "kiln/kernel/atomic.hpp"

namespace kiln::detail::tiles {

/// The elements from `from` up to `to`, which lie in one tile unless the offsets are bad.
class Piece {
 public:
  Piece(const TileShape& shape, std::int64_t from, std::int64_t to)
      : tile_(Tile(shape, as_unsigned(from) / (group::size().x * shape.run * shape.iterations), 0)
                  .padded()),
        first_(static_cast<int>(from - tile_.start())),
        end_(position_of(std::max(from, to))) {}

  const Tile& tile() const { return tile_; }
  bool is_whole() const { return end_ - first_ == tile_.count(); }

  /// The tile's size, for one outside it.
  int position_of(std::int64_t element) const {
    return static_cast<int>(std::min<std::uint64_t>(element - tile_.start(), tile_.count()));
  }

  /// A bit for each of 32 positions that continues nothing: the first, and any outside.
  std::uint32_t breaks(int word) const {
    const auto below = [&](int position) {
      return static_cast<std::uint32_t>(
          (std::uint64_t{1} << std::clamp(position - 32 * word, 0, 32)) - 1);
    };
    return below(first_ + 1) | ~below(end_);
  }

  template <class T>
  [[gnu::always_inline]] Items<T> load(const auto& source) const {
    Items<T> items;
    const auto load_item = [&](int iteration, int step) {
      items.set(tile_.item(iteration, step), source[tile_.index(iteration, step)]);
    };
    if (is_whole()) {
      tile_.for_all(load_item);
    } else {
      tile_.for_all([&](int iteration, int step) {
        const int position = tile_.position(iteration, step);
        if (position >= first_ && position < end_) return load_item(iteration, step);
        items.set(tile_.item(iteration, step), filler<T>());
      });
    }
    return items;
  }

 private:
  Tile tile_;
  int first_, end_;
};

/// Scans a piece within its segments, in shared memory. There each thread has one *strand* of
/// neighbouring elements, so it meets the others only once.
template <class T, class Op>
class StagedScan {
 public:
  static std::int64_t shared_bytes(const TileShape& shape) {
    const std::int64_t slots = std::int64_t{shape.threads} * shape.run * (shape.iterations + 1);
    return slots * std::int64_t{sizeof(T)} + shape.size() / 8;
  }

  /// Each of `count` segments ends at `end_of(number)`.
  [[gnu::always_inline]] StagedScan(const Piece& piece, const Items<T>& items, const Op& combine,
                                    int count, auto end_of)
      : piece_(piece), combine_(combine), strand_(piece.tile().run() * piece.tile().iterations()) {
    const Tile& tile = piece.tile();
    const View<std::uint32_t> all = dynamic_shared<std::uint32_t>();
    const View<std::uint32_t> heads = all.subview(all.size() - tile.count() / 32);
    share_out(tile.count() / 32, [&](int word) { heads[word] = piece.breaks(word); });
    group::barrier();
    share_out(count, [&](int number) {
      const int end = piece.position_of(end_of(number));
      if (end < tile.count()) atomic::bit_or(heads[end >> 5], 1U << (end & 31));
    });
    tile.for_all([&](int iteration, int step) {
      std::construct_at(slot(tile.position(iteration)) + step, items[tile.item(iteration, step)]);
    });
    group::barrier();

    const int first = group::index().x * strand_;
    const std::uint32_t bits = heads[first >> 5] >> (first & 31) & ~0U >> (32 - strand_);
    T* const own = slot(first);
    T fold = own[0];
    for (int step = 1; step < strand_; ++step) {
      T next = own[step];
      if ((bits >> step & 1) == 0) next = combine(fold, next);
      own[step] = fold = next;
    }
    const Headed<T> total{fold, bits};
    std::construct_at(
        own + strand_,
        exclusive_scan_of_group(total, total, WithinSegments<T, Op>{combine}, Lanes::all()).value);
    group::barrier();
  }

  /// The fold of what the piece has of one segment, which is not nothing.
  T between(std::int64_t start, std::int64_t end) const {
    const int last = std::max(piece_.position_of(end) - 1, 0);
    const int first = last & -strand_;
    const T in_strand = *slot(last);
    return piece_.position_of(start) < first ? combine_(slot(first)[strand_], in_strand)
                                             : in_strand;
  }

 private:
  /// The gap after each strand keeps them in different banks, and holds the fold before it.
  [[gnu::always_inline]] T* slot(std::uint32_t position) const {
    return dynamic_shared<T>().data() + (position + position / strand_ * piece_.tile().run());
  }

  const Piece& piece_;
  const Op& combine_;
  int strand_;
};

}  // namespace kiln::detail::tiles
