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
  const auto count = [&](std::int64_t bin) {
    require_bin(bin, bins);
    ++row[bin];
  };
  // Memory is faster for a core that reads several places at once. A batch's loads also come before
  // its stores, so that none waits to learn a store's address.
  constexpr int places = 4;
  constexpr int steps = 2;
  const std::int64_t apart = split.own_size() / (places * steps) * steps;
  const std::int64_t first = split.own_first();
  for (std::int64_t at = first; at < first + apart; at += steps) {
    std::int64_t batch[places * steps];
    for (int item = 0; item < places * steps; ++item) {
      batch[item] = source[at + item / steps * apart + item % steps];
    }
    for (const std::int64_t bin : batch) count(bin);
  }
  for (std::int64_t at = places * apart; at < split.own_size(); ++at) count(source[first + at]);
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
