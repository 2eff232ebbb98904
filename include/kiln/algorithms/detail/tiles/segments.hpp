// Folds each segment, with the same work for every group whatever their lengths.
//
// The input is cut at the start of each tile, and of each block of segments. So a piece between two
// cuts has no more than a tile of elements and a block of segments, even if those are empty. A
// group scans its piece within segments in shared memory, and then reads each one's fold at its
// last element. What crosses a cut is put together by a scan over the pieces.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/algorithms/detail/headed.hpp"
#include "kiln/algorithms/detail/segments.hpp"
#include "kiln/algorithms/detail/tiles/piece.hpp"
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
  if (cut.element > 0) {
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

template <class T, class Segments, class Source, class Sink, class Op>
KILN_DETAIL_COOPERATES void fold_piece(const Segments& segments, Source source, const Sink& sink,
                                       View<const Cut> cuts, View<LooseEnds<T>> loose,
                                       const Initial<T>& initial, const Op& combine,
                                       const TileShape& shape) {
  const Cut from = cuts[grid::index().x];
  const Cut to = cuts[grid::index().x + 1];
  const Piece piece(shape, from.element, to.element);
  const auto ending = static_cast<int>(to.segment - from.segment);
  const T nothing = initial ? *initial : filler<T>();
  const auto from_initial = [&](const T& part) { return initial ? combine(*initial, part) : part; };
  const auto leave_ends = [&](auto fold_between) __attribute__((always_inline)) {
    if (group::index().x != 0) return;
    const std::int64_t start = segments.start(to.segment);
    LooseEnds<T> ends{{nothing, start >= from.element}, nothing, -1};
    if (start < to.element) {
      const T part = fold_between(std::max(start, from.element), to.element);
      ends.opened.value = start < from.element ? part : from_initial(part);
    }
    if (ending > 0 && segments.start(from.segment) < from.element) {
      ends.closed = fold_between(from.element, segments.start(from.segment + 1));
      ends.segment = from.segment;
    }
    loose[grid::index().x] = ends;
  };

  if (ending == 0 && from.element == to.element)
    return leave_ends([&](std::int64_t /*start*/, std::int64_t /*end*/) { return nothing; });
  const Items<T> items = piece.load<T>(source);
  if (ending == 0 && piece.is_whole()) {
    const T total = fold_tile(piece.tile(), items, combine);
    leave_ends([&](std::int64_t /*start*/, std::int64_t /*end*/) { return total; });
  } else {
    const StagedScan<T, Op> scan(piece, items, combine, ending,
                                 [&](int own) { return segments.start(from.segment + own + 1); });
    leave_ends([&](std::int64_t start, std::int64_t end) { return scan.between(start, end); });
    // Faults come last, since a thread that may leave early makes barriers dear on some devices.
    share_out(ending, [&](int own) {
      const std::int64_t start = segments.start(from.segment + own);
      const std::int64_t end = segments.start(from.segment + own + 1);
      require_segment(segments, start, end, source.size());
      if (start < from.element) return;
      sink(from.segment + own, start == end ? nothing : from_initial(scan.between(start, end)));
    });
  }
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
                   const Initial<T>& initial, const Op& combine) {
  const TilesTuning& tuning = job.tuning().tiles;
  const auto shape = TileShape::staging<T>(tuning.segments, tuning.most_staged_bytes);
  const std::int64_t block = tuning.segments_in_block;
  const std::int64_t tiles = std::max<std::int64_t>(count_of_parts(source.size(), shape.size()), 1);
  const std::int64_t pieces = tiles + count_of_parts(segments.most(), block) - 1;

  const View<Cut> cuts = job.scratch<Cut>(pieces + 1);
  job.launch<find_cut<Segments>>(cuts.size(), segments, source.size(), tiles, shape.size(), block,
                                 cuts);
  const View<LooseEnds<T>> loose = job.scratch<LooseEnds<T>>(pieces);
  job.launch<fold_piece<T, Segments, Source, Sink, Op>>(
      shape.groups(pieces, StagedScan<T, Op>::shared_bytes(shape)), segments, source, sink,
      View<const Cut>(cuts), loose, initial, combine, shape);
  tiles::scan(job, Opened<T>{loose}, Closed<T, Sink, Op>{loose, sink, combine},
              Initial<Headed<T>>({filler<T>(), 1}), WithinSegments<T, Op>{combine},
              TileShape::of<Headed<T>>(tuning.loose_ends));
}

}  // namespace kiln::detail::tiles
