// Each group counts its tiles in shared memory, and adds its counts to the result once.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kiln/algorithms/detail/each.hpp"
#include "kiln/algorithms/detail/tiles/tile.hpp"
#include "kiln/kernel/atomic.hpp"

namespace kiln::detail::tiles {

template <class Source>
KILN_DETAIL_COOPERATES void count_tiles(const Source& source, View<std::uint32_t> counts, int tiles,
                                        const TileShape& shape) {
  const auto bins = static_cast<int>(counts.size());
  const auto own = dynamic_shared<std::uint32_t>();
  share_out(bins, [&](int bin) { own[bin] = 0; });
  group::barrier();

  // A fault waits until the end, since a thread that may leave early makes barriers dear on some
  // devices. Meanwhile a stray element counts in the last bin.
  std::uint64_t highest = 0;
  for (int number = grid::index().x; number < tiles; number += grid::size().x) {
    const Tile tile(shape, number, source.size());
    const Items<std::int64_t> items(tile, source);
    tile.for_each([&](int iteration, int step) {
      const std::uint64_t bin = as_unsigned(items[tile.item(iteration, step)]);
      highest = std::max(highest, bin);
      atomic::add(own[std::min<std::uint32_t>(bin, bins - 1)], 1);
    });
  }
  group::barrier();

  share_out(bins, [&](int bin) {
    if (own[bin] != 0) atomic::add(counts[bin], own[bin]);
  });
  require_bin(static_cast<std::int64_t>(highest), bins);
}

template <class Source>
void histogram(Job& job, const Source& source, View<std::uint32_t> counts) {
  const TilesTuning& tuning = job.tuning().tiles;
  if (counts.size() > tuning.most_shared_bins) return count_each(job, source, counts);
  const auto shape = TileShape::of<std::uint32_t>(tuning.histogram);
  const auto tiles = static_cast<int>(count_of_parts(source.size(), shape.size()));
  // Each size of shared memory is a kernel of its own, so there are few.
  const std::uint64_t room = std::bit_ceil(std::max<std::uint64_t>(counts.size(), 1024));
  job.launch<count_tiles<Source>>(
      shape.groups(std::min(tiles, tuning.most_groups), room * sizeof(std::uint32_t)), source,
      counts, tiles, shape);
}

}  // namespace kiln::detail::tiles
