// The primitives that the other algorithms are made of, each in the form that suits the
// device. No input is empty.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kiln/algorithms/detail/chunks/folds.hpp"
#include "kiln/algorithms/detail/chunks/histogram.hpp"
#include "kiln/algorithms/detail/marked.hpp"
#include "kiln/algorithms/detail/pyramid.hpp"
#include "kiln/algorithms/detail/runs.hpp"
#include "kiln/algorithms/detail/tiles/histogram.hpp"
#include "kiln/algorithms/detail/tiles/rank.hpp"
#include "kiln/algorithms/detail/tiles/reduce.hpp"
#include "kiln/algorithms/detail/tiles/scan.hpp"
#include "kiln/algorithms/detail/tiles/segments.hpp"

namespace kiln::detail::forms {

/// A tile of larger elements would not fit in shared memory, so a GPU takes those in passes.
template <class T>
inline constexpr bool fits_tiles = sizeof(T) <= 64;

inline bool takes_pieces(const Job& job, std::int64_t count) {
  const int piece = job.tuning().chunks.fold_piece;
  return job.tuning().form == Form::chunks && piece > 0 && count >= piece;
}

/// Stores the fold of `initial` and a source of `T` in the one element of `result`, which may lie
/// in the source. `combine` is a Combine. It reads each element once.
template <class T>
void reduce(Job& job, const auto& source, View<T> result, const Initial<T>& initial,
            const auto& combine) {
  if constexpr (fits_tiles<T>) {
    if (job.tuning().form == Form::tiles)
      return tiles::reduce(job, source, result, initial, combine);
  }
  if constexpr (chunks::FoldsInAnyOrder<T, std::remove_cvref_t<decltype(combine)>>) {
    if (takes_pieces(job, source.size()))
      return chunks::reduce(job, source, result, initial, combine);
  }
  runs::reduce(job, source, result, initial, combine);
}

/// Gives the sink, for each index once, the fold of `initial` and the elements before that index.
/// With no initial value, the fold takes in the element itself. The sink may overwrite that
/// element, unless the tuning says that scans gather. It may read an element several times.
template <class T>
void scan(Job& job, const auto& source, const auto& sink, const Initial<T>& initial,
          const auto& combine) {
  if constexpr (fits_tiles<T>) {
    if (job.tuning().form == Form::tiles) return tiles::scan(job, source, sink, initial, combine);
  }
  if constexpr (chunks::FoldsInAnyOrder<T, std::remove_cvref_t<decltype(combine)>>) {
    if (takes_pieces(job, source.size())) return chunks::scan(job, source, sink, initial, combine);
  }
  runs::scan(job, source, sink, initial, combine);
}

/// Calls `test(index, element)` once for each element of a sequence, and then
/// `sink(index, element, is_chosen, chosen_before)`. It stores how many are chosen in `total`,
/// before any call of a sink whose `reads_total` holds.
template <class Elements>
void rank(Job& job, const Elements& elements, const auto& test, const auto& sink,
          View<std::int64_t> total) {
  if constexpr (fits_tiles<ElementOf<Elements>>) {
    if (job.tuning().form == Form::tiles) return tiles::rank(job, elements, test, sink, total);
  }
  marked::rank(job, elements, test, sink, total);
}

/// Gives the sink each segment's number, and the fold of `initial` and its elements. There is at
/// least one segment. With an initial value, they and the source may be empty.
template <class T, class Source, class Sink>
void fold_segments(Job& job, const auto& segments, const Source& source, const Sink& sink,
                   const Initial<T>& initial, const auto& combine) {
  if constexpr (fits_tiles<Headed<T>> && alignof(T) <= 16) {
    if (job.tuning().form == Form::tiles)
      return tiles::fold_segments(job, segments, source, sink, initial, combine);
  }
  pyramid::fold_segments(job, segments, pyramid::OneLane<Source, Sink>{source, sink}, initial,
                         combine);
}

/// Adds one to a count for each of a source's numbers, which are std::int64_t and fewer than 2^32.
/// One that has no count fails `require_bin`. There is at least one count. It reads each number
/// once.
void histogram(Job& job, const auto& source, View<std::uint32_t> counts) {
  switch (job.tuning().form) {
    case Form::tiles: return tiles::histogram(job, source, counts);
    case Form::chunks: return chunks::histogram(job, source, counts);
    case Form::passes: return count_each(job, source, counts);
  }
}

}  // namespace kiln::detail::forms
