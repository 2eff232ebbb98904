// Each chunk is counted in a row of its own, and the rows are then summed.
#pragma once

#include <cstdint>

#include "kiln/algorithms/detail/chunks/split.hpp"
#include "kiln/algorithms/detail/each.hpp"

namespace kiln::detail::chunks {

template <class Source>
void count_chunk(Source source, View<std::uint32_t> rows, std::int64_t bins, std::int64_t pitch,
                 const Split& split) {
  const View<std::uint32_t> row = rows.subview(Split::own() * pitch);
  for (std::int32_t step = 0; step < split.own_size(); ++step) {
    const std::int64_t bin = source[split.own_first() + step];
    require_bin(bin, bins);
    ++row[bin];
  }
}

template <class Count>
void add_rows(LongIndex1D bin, View<const Count> rows, std::int64_t pitch, View<Count> counts) {
  Count sum = counts[bin];
  for (std::int64_t row = 0; row < rows.size(); row += pitch) sum += rows[row + bin];
  counts[bin] = sum;
}

template <class Source, class Count>
void histogram(Job& job, const Source& source, View<Count> counts) {
  const Split split(source.size(), job.tuning().chunks);
  if (counts.size() > split.length()) return count_each(job, source, counts);

  // Cores fetch cache lines in pairs, and rows that shared a pair would slow each other.
  constexpr std::int64_t apart = 128 / sizeof(Count);
  const std::int64_t pitch = (count_of_parts(counts.size(), apart) + 1) * apart;
  const View<Count> rows = zeroed_scratch<Count>(job, split.count() * pitch);
  job.launch<count_chunk<Source>>(split.groups(), source, rows, counts.size(), pitch, split);
  job.launch<add_rows<Count>>(counts.size(), View<const Count>(rows), pitch, counts);
}

}  // namespace kiln::detail::chunks
