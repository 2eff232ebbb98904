// The kernels of a matrix product. In a launch of groups, y is the part of the depth and z the batch.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "kiln/algorithms/detail/matmul/plan.hpp"
#include "kiln/detail/matrix/product.hpp"
#include "kiln/kernel/grid.hpp"
#include "kiln/kernel/specialized.hpp"

namespace kiln::detail::matrix {

/// Both have the depth for x, their breadth for y and the batch for z.
template <class In>
struct Factors {
  View3D<const In> left, right;
  std::int32_t part_depth;

  /// What this group multiplies of one of them.
  Operand<In> own_part(const View3D<const In>& side, int first) const {
    const int start = grid::index().y * part_depth;
    const int depth = std::min(part_depth, side.extent().x - start);
    return {side.slice_z(grid::index().z).subview({start, 0}, {depth, side.extent().y}), {0, first}};
  }
};

/// Calls the user's function with a place in the output as the user gave it, which has that rank.
template <class Function, int rank>
struct Finisher {
  Function function;
  Specialized<bool> swaps;

  template <class Sum>
  auto operator()(Sum sum, Index2D place, int batch) const {
    const Index2D given = swaps ? swapped(place) : place;
    if constexpr (std::invocable<const Function&, Sum>) {
      return function(sum);
    } else if constexpr (rank == 1) {
      return function(sum, given.x + given.y);
    } else if constexpr (rank == 2) {
      return function(sum, given);
    } else {
      return function(sum, Index3D{given.x, given.y, batch});
    }
  }
};

/// Where sums go: finished to `out`, or if the depth is split, as they are to a plane of `parts`.
template <class Sum, class Out, class Finish>
struct Results {
  View3D<Out> out;
  Finish finish;
  View3D<Sum> parts;
  Specialized<bool> is_split;

  /// Calls `store` with this group's matrix, and what makes an element of it from a sum and a place.
  void with_own(const auto& store) const {
    const int batch = grid::index().z;
    if (is_split) {
      return store(parts.slice_z(batch * grid::size().y + grid::index().y),
                   [](Sum sum, Index2D /*place*/) { return sum; });
    }
    store(out.slice_z(batch), [&](Sum sum, Index2D place) { return finish(sum, place, batch); });
  }

  void store(Index3D place, Sum sum) const {
    out[place] = static_cast<Out>(finish(sum, {place.x, place.y}, place.z));
  }
};

template <class Sum, class In, class Results>
void multiply_elements(Index3D place, const Factors<In>& factors, const Results& results) {
  Sum sum{};
  for (int k = 0; k < factors.left.extent().x; ++k) {
    sum = plus_product(sum, static_cast<Sum>(factors.left[{k, place.y, place.z}]),
                       static_cast<Sum>(factors.right[{k, place.x, place.z}]));
  }
  results.store(place, sum);
}

template <class Sum, class Results>
void add_parts(Index3D place, const Results& results, std::int32_t parts) {
  Sum sum{};
  for (int part = 0; part < parts; ++part) {
    sum = plus_product(sum, results.parts[{place.x, place.y, place.z * parts + part}], Sum{1});
  }
  results.store(place, sum);
}

/// Groups go across a stripe of a few rows of tiles, so that those which run at the same time read
/// few rows and few columns.
inline Index2D tile_of_group(Index2D tiles) {
  constexpr int stripe = 8;
  const auto in_stripe = static_cast<unsigned>(stripe * tiles.x);
  const auto group = static_cast<unsigned>(grid::index().x);
  const auto first_row = static_cast<int>(group / in_stripe) * stripe;
  const auto height = static_cast<unsigned>(std::min(stripe, tiles.y - first_row));
  const unsigned within = group % in_stripe;
  return {static_cast<int>(within / height), first_row + static_cast<int>(within % height)};
}

/// What a lane of a processor's vector may hold. A GPU's thread uses only the start.
inline constexpr int most_held_by_lane = 12'288;

template <class Sum, class In, class Results>
void multiply_tiles(const Factors<In>& factors, const Results& results, Index2D tiles,
                    Specialized<TileShape> shape) {
  const TileLayout layout(std::min(unit_of_device(), static_cast<MatrixUnit>(shape->best_unit)),
                          shape->lanes);
  const Index2D tile = tile_of_group(tiles);
  const Index2D corner{tile.x * shape->columns, tile.y * shape->rows};
  const Operand<In> left = factors.own_part(factors.left, corner.y);
  const Operand<In> right = factors.own_part(factors.right, corner.x);

  Sum values[most_held_by_lane];
  const Held<Sum> sums{layout, {shape->columns, shape->rows}, values};
  sums.fill(0);
  add_product<suits_tensor_cores<Sum, In>>(sums, left, right, left.matrix.extent().x, shape->steps);
  results.with_own([&](const auto& matrix, const auto& finish) {
    sums.template store<most_held>(Window{matrix, corner}, finish);
  });
}

}  // namespace kiln::detail::matrix
