// Folds each segment, with threads that never cooperate.
//
// Aligned blocks of elements are folded first, then blocks of blocks and so on, wherever one lies
// within a segment. A thread then takes a whole segment in the largest blocks that fit. So it has
// little to do however long that is, and stores only its own result.
//
// Several sources may share the segments, as a dense matrix's columns share a sparse one's rows.
// Each is a *lane*, and neighbouring threads take neighbouring lanes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kiln/algorithms/detail/runs.hpp"
#include "kiln/algorithms/detail/segments.hpp"

namespace kiln::detail::pyramid {

template <class Source, class Sink>
struct OneLane {
  Source only_source;
  Sink only_sink;

  static constexpr std::int32_t count() { return 1; }
  std::int64_t size() const { return only_source.size(); }
  Source source(std::int32_t /*lane*/) const { return only_source; }
  Sink sink(std::int32_t /*lane*/) const { return only_sink; }
};

/// The folds of the blocks, level after level. A block of level 1 has 2^bits elements.
template <class T>
struct Levels {
  View<T> folds;
  Specialized<std::int32_t> bits;

  /// Where a level starts, in a pyramid over `size` elements.
  std::int64_t start(int level, std::int64_t size) const {
    std::int64_t before = 0;
    for (int lower = 1; lower < level; ++lower) before += size >> (lower * bits);
    return before;
  }
};

template <class T>
[[gnu::always_inline]] inline T fold_range(T fold, std::int64_t first, std::int64_t end,
                                           const auto& combine, auto element) {
  const auto count = static_cast<std::int32_t>(end - first);
  for (std::int32_t step = 0; step < count; ++step) fold = combine(fold, element(first + step));
  return fold;
}

inline std::int32_t own_lane() { return grid::index().y * group::size().x + group::index().x; }

template <class T, class Segments, class Lanes, class Op>
void fold_block(const Segments& segments, const Lanes& lanes, const Levels<T>& levels, int level,
                const Op& combine) {
  const std::int64_t block = runs::own_row();
  const std::int32_t lane = own_lane();
  const int shift = level * levels.bits;
  if (block >= lanes.size() >> shift || lane >= lanes.count()) return;
  const std::int64_t segment = segments.ended_by(block << shift, 0, segments.count() - 1);
  if (segments.start(segment) > block << shift || segments.start(segment + 1) < (block + 1)
                                                                                    << shift)
    return;

  const auto fold_of = [&](auto element) {
    const std::int64_t first = block << levels.bits;
    return fold_range<T>(element(first), first + 1, first + (1 << levels.bits), combine, element);
  };
  const auto source = lanes.source(lane);
  const std::int64_t below = levels.start(level - 1, lanes.size());
  levels.folds[(levels.start(level, lanes.size()) + block) * lanes.count() + lane] =
      level == 1 ? fold_of([&](std::int64_t at) -> T { return source[at]; })
                 : fold_of([&](std::int64_t at) -> T {
                     return levels.folds[(below + at) * lanes.count() + lane];
                   });
  require_reads(source);
}

/// A thread takes a `batch` of segments.
template <class T, class Segments, class Lanes, class Op>
void fold_batch(const Segments& segments, const Lanes& lanes, const Levels<const T>& levels,
                Specialized<std::int32_t> batch, const Initial<T>& initial, const Op& combine) {
  const std::int32_t lane = own_lane();
  if (lane >= lanes.count()) return;
  const auto source = lanes.source(lane);
  const auto element = [&](std::int64_t at) -> T { return source[at]; };
  const std::int64_t mask = (1 << levels.bits) - 1;
  for (std::int32_t done = 0; done < batch; ++done) {
    const std::int64_t segment = runs::own_row() * batch + done;
    if (segment >= segments.count()) break;
    std::int64_t at = segments.start(segment);
    const std::int64_t end = segments.start(segment + 1);
    require_segment(segments, at, end, lanes.size());

    T fold = initial ? *initial : element(at++);
    const std::int64_t first_block = (at + mask) & ~mask;
    if (first_block + mask < end) {
      fold = fold_range(fold, at, first_block, combine, element);
      for (at = first_block; at + mask < end;) {
        const int fitting = static_cast<int>(std::bit_width(as_unsigned(end - at))) - 1;
        const int level = std::min(std::countr_zero(as_unsigned(at)), fitting) / levels.bits;
        const int shift = level * levels.bits;
        const std::int64_t start = levels.start(level, lanes.size());
        const std::int64_t last = std::min((at >> shift | mask) + 1, end >> shift);
        fold = fold_range(fold, at >> shift, last, combine, [&](std::int64_t block) -> T {
          return levels.folds[(start + block) * lanes.count() + lane];
        });
        at = last << shift;
      }
    }
    lanes.sink(lane)(segment, fold_range(fold, at, end, combine, element));
  }
  require_reads(source);
}

template <class T, class Segments, class Lanes, class Op>
void fold_segments(Job& job, const Segments& segments, const Lanes& lanes,
                   const Initial<T>& initial, const Op& combine) {
  const PyramidTuning& tuning = job.tuning().pyramid;
  const auto across = static_cast<int>(
      std::min<std::uint32_t>(std::bit_ceil<std::uint32_t>(lanes.count()), tuning.most_lanes));
  const int down = std::max(tuning.threads / across, 1);
  const auto groups_for = [&](std::int64_t rows) {
    return Groups{{count_of_parts(rows, down), count_of_parts(lanes.count(), across)},
                  {across, down}};
  };

  Levels<T> levels{{}, tuning.bits};
  const int top = (static_cast<int>(std::bit_width(as_unsigned(lanes.size()))) - 1) / tuning.bits;
  // Not empty, since a view of nothing would make another variant of the last kernel.
  levels.folds = job.scratch<T>(levels.start(top + 1, lanes.size()) * lanes.count() + 1);
  for (int level = 1; level <= top; ++level) {
    job.launch<fold_block<T, Segments, Lanes, Op>>(
        groups_for(lanes.size() >> (level * tuning.bits)), segments, lanes, levels, level, combine);
  }
  const int batch = segments.most() >= std::int64_t{tuning.batch} * tuning.batch ? tuning.batch : 1;
  job.launch<fold_batch<T, Segments, Lanes, Op>>(
      groups_for(count_of_parts(segments.most(), batch)), segments, lanes,
      Levels<const T>{levels.folds, levels.bits}, batch, initial, combine);
}

}  // namespace kiln::detail::pyramid
