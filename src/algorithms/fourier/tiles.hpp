// Shapes a TileStep: which lines share a tile, how many threads they have, and where they are kept.
#pragma once

#include <cstdint>
#include <vector>

#include "kiln/algorithms/detail/fourier/steps.hpp"
#include "kiln/algorithms/detail/fourier/tuning.hpp"
#include "kiln/detail/transfer_types.hpp"

namespace kiln::detail::fourier {

/// Transforms of `length` within the lines along an axis.
struct Pass {
  Region in, out;
  int axis;
  std::int64_t length;
  std::int64_t before = 1, after = 1;
};

/// The longest that one step takes of the region's lines, and of the parts of longer ones.
std::int64_t longest_line(const Region& in, const Region& out, int axis, const Tuning& tuning);
std::int64_t longest_part(const Region& region, const Tuning& tuning);

/// The launches of a pass, with all but their tables, circles and scaling.
std::vector<TileLaunch> tile_launches(const Pass& pass, TileStep::Kind kind, const Tuning& tuning);

}  // namespace kiln::detail::fourier
