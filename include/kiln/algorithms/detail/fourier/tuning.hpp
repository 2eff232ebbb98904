// How transforms are to run on a device. src/algorithms/fourier/tuning.cpp has the table.
#pragma once

#include <cstddef>

#include "kiln/algorithms/detail/tuning.hpp"
#include "kiln/device.hpp"

namespace kiln::detail::fourier {

/// Form::tiles and Form::chunks both run a TileStep. In the second each line has one thread, and
/// twiddles come from tables. Form::passes runs a SumStep, and needs only the radix.
struct Tuning {
  Form form = Form::passes;
  int largest_radix = 8;  ///< A prime may exceed it.

  int tile_bytes = 0;    ///< Of a tile's elements.
  int lines_across = 1;  ///< In a tile whose lines lie side by side in memory, if so many fit.
  /// If not even so many fit, the lines take several steps, unless a large tile holds enough.
  int fewest_across = 1;
  int large_tile_bytes = 0;
  int fewest_in_large_tile = 1;
  int shared_bytes = 32'000;  ///< The limit for a tile with its gaps.

  int threads = 1;  ///< A tile of short lines has enough of them for about so many.
  int most_threads = 1;
  int lanes = 1;  ///< Of a CPU's vectors.
};

/// For numbers of that size, which is a float's or a double's.
Tuning tuning_for(const Device& device, std::size_t number_size);

}  // namespace kiln::detail::fourier
