// Reduce and scan of integers, with an operator that commutes. No order can change their results,
// so a core streams through a long piece, where runs.hpp would have it take many short ones.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/runs.hpp"

namespace kiln::detail::chunks {

template <class T, class Op>
concept FoldsInAnyOrder = std::integral<T> && Op::commutes;

/// The steps of a loop that are spelt out, since a WebAssembly engine unrolls none.
inline constexpr int unrolled_steps = 8;

/// Memory is faster for a core that reads this many places at once.
inline constexpr int streams = 4;

/// A group folds one whole piece into a total for each thread.
template <class T, class Source, class Op>
void fold_piece(Source source, View<T> totals, Specialized<std::int32_t> piece, const Op& combine) {
  const std::int32_t lanes = group::size().x;
  const std::int32_t stream = piece / streams;
  const std::int64_t first = std::int64_t{grid::index().x} * piece + group::index().x;
  const auto fold_at = [&](std::int64_t at) {
    T total = source[at];
    for (int step = 1; step < streams * unrolled_steps; ++step) {
      total = combine(
          total, source[at + (step / unrolled_steps * stream + step % unrolled_steps * lanes)]);
    }
    return total;
  };
  T total = fold_at(first);
  for (std::int32_t done = unrolled_steps * lanes; done < stream; done += unrolled_steps * lanes) {
    total = combine(total, fold_at(first + done));
  }
  totals[std::int64_t{grid::index().x} * lanes + group::index().x] = total;
}

template <class T, class Source, class Op>
View<const T> fold_pieces(Job& job, const Source& source, std::int64_t pieces, const Op& combine) {
  const ChunksTuning& tuning = job.tuning().chunks;
  // Not empty, since a view of nothing would make another variant of the next kernel.
  const View<T> totals = job.scratch<T>(std::max<std::int64_t>(pieces, 1) * tuning.fold_lanes);
  if (pieces > 0) {
    job.launch<fold_piece<T, Source, Op>>(Groups{pieces, tuning.fold_lanes}, source, totals,
                                          tuning.fold_piece, combine);
  }
  return totals;
}

/// The pieces' totals, and then the elements that made no whole piece.
template <class T, class Source, class Op>
void fold_rest(Source source, std::int64_t first, View<const T> totals, View<T> result,
               const Initial<T>& initial, const Op& combine) {
  T total = totals[0];
  for (std::int64_t at = 1; at < totals.size(); ++at) total = combine(total, totals[at]);
  for (std::int64_t at = first; at < source.size(); ++at) total = combine(total, source[at]);
  result[0] = initial ? combine(*initial, total) : total;
}

/// The source has at least one whole piece.
template <class T, class Source, class Op>
void reduce(Job& job, const Source& source, View<T> result, const Initial<T>& initial,
            const Op& combine) {
  const std::int64_t piece = job.tuning().chunks.fold_piece;
  const std::int64_t pieces = source.size() / piece;
  job.launch<fold_rest<T, Source, Op>>(Groups{}, source, pieces * piece,
                                       fold_pieces<T>(job, source, pieces, combine), result,
                                       initial, combine);
}

/// `totals` has `totals_in_chunk` for each chunk but the last.
template <class T, class Source, class Sink, class Op>
void scan_chunk(Source source, Sink sink, std::int64_t chunk, View<const T> totals,
                std::int64_t totals_in_chunk, const Initial<T>& initial, const Op& combine) {
  std::int64_t at = grid::index().x * chunk;
  const std::int64_t end = std::min(at + chunk, source.size());
  T total = initial ? *initial : T(source[at]);
  for (std::int64_t each = 0; each < grid::index().x * totals_in_chunk; ++each) {
    total = combine(total, totals[each]);
  }
  if (!initial) sink(at++, total);
  const auto step = [&](std::int64_t index) {
    const T before = std::exchange(total, combine(total, source[index]));
    sink(index, initial ? before : total);
  };
  for (; at + unrolled_steps <= end; at += unrolled_steps) {
    for (int offset = 0; offset < unrolled_steps; ++offset) step(at + offset);
  }
  for (; at < end; ++at) step(at);
}

/// Each core has one chunk, so that a lone one reads the source only once.
template <class T, class Source, class Sink, class Op>
void scan(Job& job, const Source& source, const Sink& sink, const Initial<T>& initial,
          const Op& combine) {
  const ChunksTuning& tuning = job.tuning().chunks;
  const std::int64_t pieces =
      count_of_parts(count_of_parts(source.size(), tuning.fold_piece), tuning.cores);
  const std::int64_t chunk = pieces * tuning.fold_piece;
  const std::int64_t count = count_of_parts(source.size(), chunk);
  job.launch<scan_chunk<T, Source, Sink, Op>>(
      Groups{count, 1}, source, sink, chunk,
      fold_pieces<T>(job, source, (count - 1) * pieces, combine), pieces * tuning.fold_lanes,
      initial, combine);
}

}  // namespace kiln::detail::chunks
