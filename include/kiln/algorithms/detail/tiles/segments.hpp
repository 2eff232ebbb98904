// Folds each segment, with the same work for every group whatever their lengths.
//
// The input is cut at the start of each tile, and of each block of segments. So a piece between two
// cuts has no more than a tile of elements and a block of segments, even if those are empty. A
// group scans its piece within segments, and then reads each one's fold at its last element. What
// crosses a cut is put together by a scan over the pieces.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "kiln/algorithms/detail/headed.hpp"
#include "kiln/algorithms/detail/segments.hpp"
#include "kiln/algorithms/detail/tiles/scan.hpp"

namespace kiln::detail::tiles {

/// How many elements lie before it, and how many segments end among those.
struct Cut {
  std::int64_t element, segment;
};

/// The two lists of cuts are each in order, and a search along their merge finds any one.
template <class Segments>
void find_cut(Index1D number, const Segments& segments, std::int64_t size, std::int64_t tiles,
              Specialized<std::int64_t> tile, Specialized<std::int64_t> block, View<Cut> cuts) {
  const std::int64_t count = segments.count();
  std::int64_t blocks = std::max<std::int64_t>(number - tiles + 1, 0);
  for (std::int64_t most = std::min<std::int64_t>(number, (count - 1) / block); blocks < most;) {
    const std::int64_t middle = (blocks + most + 1) >> 1;
    const bool is_before = segments.start(middle * block) <= (number - middle + 1) * tile;
    blocks = is_before ? middle : blocks;
    most = is_before ? most : middle - 1;
  }
  Cut cut{(number - blocks) * tile, std::min(blocks * block, count)};
  if (number == cuts.size() - 1) {
    cut = {size, count};
  } else if (cut.element > 0) {
    cut.segment = segments.ended_by(cut.element, cut.segment, std::min(cut.segment + block, count));
  }
  cut.element = std::min(std::max(cut.element, segments.start(cut.segment)), segments.start(count));
  cuts[number] = {std::clamp<std::int64_t>(cut.element, 0, size), cut.segment};
}

/// What a piece has of segments that cross its cuts.
template <class T>
struct LooseEnds {
  Headed<T> opened;      ///< The fold of its last segment so far, from `initial` if it starts here.
  T closed;              ///< The end of one that started earlier,
  std::int64_t segment;  ///< and its number. Negative if there is none.
};

/// The elements between two cuts, by their positions in the tile.
struct Piece {
  Tile tile;
  int first, end;

  Piece(const TileShape& shape, std::int64_t from, std::int64_t to)
      : tile(Tile::whole(shape, from)), first(position_of(from)), end(position_of(to)) {}

  int position_of(std::int64_t element) const {
    return static_cast<int>(std::clamp<std::int64_t>(element - tile.start(), 0, tile.count()));
  }
  bool has(int position) const { return position >= first && position < end; }

  /// A bit for each of 32 positions that continues nothing: the first, and any outside.
  std::uint32_t breaks(int word) const {
    const auto below = [&](int position) {
      return static_cast<std::uint32_t>(
          (std::uint64_t{1} << std::clamp(position - 32 * word, 0, 32)) - 1);
    };
    return below(first + 1) | ~below(end);
  }

  template <class T>
  [[gnu::always_inline]] void load(Items<T>& items, const auto& source) const {
    const auto load_item = [&](int iteration, int step) {
      items.set(tile.item(iteration, step), source[tile.index(iteration, step)]);
    };
    if (end - first == tile.count()) return tile.for_all(load_item);
    tile.for_all([&](int iteration, int step) {
      if (has(tile.position(iteration, step))) return load_item(iteration, step);
      items.set(tile.item(iteration, step), filler<T>());
    });
  }
};

template <class T, class Segments, class Source, class Sink, class Op>
KILN_DETAIL_COOPERATES void fold_piece(const Segments& segments, Source source, const Sink& sink,
                                       View<const Cut> cuts, View<LooseEnds<T>> loose,
                                       const T& initial, const Op& combine,
                                       const TileShape& shape) {
  const Cut from = cuts[grid::index().x];
  const Cut to = cuts[grid::index().x + 1];
  const Piece piece(shape, from.element, to.element);
  const Tile& tile = piece.tile;
  const auto ending = static_cast<int>(to.segment - from.segment);
  const int thread = group::index().x;
  const auto shared = dynamic_shared<std::uint32_t>();
  const int words = tile.count() / 32;
  const View<std::uint32_t> heads = shared.subview(shared.size() - words);
  const View<T> folds =
      dynamic_shared<std::byte>().subview(0, tile.count() * sizeof(T)).template cast<T>();

  share_out(words, [&](int word) { heads[word] = piece.breaks(word); });
  group::barrier();
  Items<T> elements;
  piece.load(elements, source);
  share_out(ending, [&](int own) {
    const int end = piece.position_of(segments.start(from.segment + own + 1));
    if (end < tile.count()) atomic::bit_or(heads[end >> 5], 1U << (end & 31));
  });
  group::barrier();

  Items<Headed<T>> items;
  tile.for_all([&](int iteration, int step) {
    const int position = tile.position(iteration);
    const int item = tile.item(iteration, step);
    items.set(item, {elements[item], heads[position >> 5] >> (position & 31) >> step & 1});
  });
  scan_items(tile, items, Initial<Headed<T>>(), WithinSegments<T, Op>{combine}, false,
             std::identity{}, [&](int iteration, int step, const Headed<T>& fold) {
               std::construct_at(&folds[tile.position(iteration, step)], fold.value);
             });
  group::barrier();

  const auto fold_until = [&](std::int64_t end) {
    return folds[std::max(piece.position_of(end) - 1, 0)];
  };
  if (thread == 0) {
    const std::int64_t start = segments.start(to.segment);
    const T part = fold_until(to.element);
    const T opened = start < from.element ? part
                     : start < to.element ? combine(initial, part)
                                          : initial;
    const bool closes = ending > 0 && segments.start(from.segment) < from.element;
    const T closed = closes ? fold_until(segments.start(from.segment + 1)) : part;
    loose[grid::index().x] = {{opened, start >= from.element}, closed, closes ? from.segment : -1};
  }
  // Faults come last, since a thread that may leave early makes barriers dear on some devices.
  share_out(ending, [&](int own) {
    const std::int64_t start = segments.start(from.segment + own);
    const std::int64_t end = segments.start(from.segment + own + 1);
    require_segment(segments, start, end, source.size());
    if (start < from.element) return;
    sink(from.segment + own, start == end ? initial : combine(initial, fold_until(end)));
  });
  require_reads(source);
}

template <class T>
struct Opened {
  View<const LooseEnds<T>> loose;

  std::int64_t size() const { return loose.size(); }
  Headed<T> operator[](std::int64_t piece) const { return loose[piece].opened; }
};

template <class T, class Sink, class Op>
struct Closed {
  View<const LooseEnds<T>> loose;
  Sink sink;
  Op combine;

  void operator()(std::int64_t piece, const Headed<T>& before) const {
    const LooseEnds<T>& ends = loose[piece];
    if (ends.segment >= 0) sink(ends.segment, combine(before.value, ends.closed));
  }
};

template <class T, class Segments, class Source, class Sink, class Op>
void fold_segments(Job& job, const Segments& segments, const Source& source, const Sink& sink,
                   const T& initial, const Op& combine) {
  const TilesTuning& tuning = job.tuning().tiles;
  const auto shape = TileShape::staging<T>(tuning.segments, tuning.most_staged_bytes);
  const std::int64_t block = std::int64_t{tuning.segments_in_block};
  const std::int64_t tiles = std::max<std::int64_t>(count_of_parts(source.size(), shape.size()), 1);
  const std::int64_t pieces = tiles + count_of_parts(segments.count(), block) - 1;

  const View<Cut> cuts = job.scratch<Cut>(pieces + 1);
  job.launch<find_cut<Segments>>(cuts.size(), segments, source.size(), tiles, shape.size(), block,
                                 cuts);
  const View<LooseEnds<T>> loose = job.scratch<LooseEnds<T>>(pieces);
  job.launch<fold_piece<T, Segments, Source, Sink, Op>>(
      shape.groups(pieces, shape.size() * sizeof(T) + shape.size() / 8), segments, source, sink,
      View<const Cut>(cuts), loose, initial, combine, shape);
  tiles::scan(job, Opened<T>{loose}, Closed<T, Sink, Op>{loose, sink, combine},
              Initial<Headed<T>>({initial, 1}), WithinSegments<T, Op>{combine},
              TileShape::of<Headed<T>>(tuning.loose_ends));
}

}  // namespace kiln::detail::tiles
