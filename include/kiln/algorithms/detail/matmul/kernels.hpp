// The kernels of a matrix product. In a launch of groups, y is the part of the depth and z the
// batch.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "kiln/algorithms/detail/matmul/plan.hpp"
#include "kiln/detail/matrix/product.hpp"
#include "kiln/detail/matrix/store.hpp"
#include "kiln/detail/matrix/with_bulk_copies.hpp"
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
    return {side.slice_z(grid::index().z).subview({start, 0}, {depth, side.extent().y}),
            {0, first}};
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

  /// Calls `store` with this group's matrix, and what makes an element of it from a sum and a
  /// place.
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
    sum = plus_product(sum, widened<Sum>(factors.left[{k, place.y, place.z}]),
                       widened<Sum>(factors.right[{k, place.x, place.z}]));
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

/// Makes one chunk of 16 bytes of a copy whose lines have whole chunks.
template <class In>
void copy_chunk(Index3D place, View3D<const In> from, View3D<In> to) {
  constexpr int chunk = 16 / sizeof(In);
  const Index2D corner{place.x * chunk, place.y};
  const Operand<In> source{from.slice_z(place.z), corner};
  In elements[chunk];
  for (int x = 0; x < chunk; ++x) elements[x] = source[{x, 0}];
  write_piece<chunk>(elements, chunk, &to[{corner.x, corner.y, place.z}]);
}

inline bool runs_along_depth(const auto& side) {
  return Window{side.slice_z(0), {}}.runs_along_x();
}

/// Each of two groups of one warp describes an operand.
template <class In>
void write_maps(const Factors<In>& factors, View<ptx::TensorMap> maps, Index2D tile) {
  if (unit_of_device() != MatrixUnit::warpgroups) return;
  const int draft =
      ptx::shared_address(shared_elements<ptx::TensorMap>(1, Area::own, alignof(ptx::TensorMap)));
  const auto volume_of = [](const View3D<const In>& side, int breadth) {
    const bool along_depth = runs_along_depth(side);
    const View2D<const In> lines = along_depth ? side.slice_z(0) : side.slice_z(0).transposed();
    const std::uint64_t line_bytes = as_unsigned(lines.stride().y) * sizeof(In);
    const bool is_shared = side.stride().z == 0;
    return ptx::MappedVolume{first_element<const In>(ViewAccess::origin(side)),
                             sizeof(In),
                             {lines.extent().x, lines.extent().y, is_shared ? 1 : side.extent().z},
                             line_bytes,
                             is_shared ? line_bytes : as_unsigned(side.stride().z) * sizeof(In),
                             along_depth ? breadth : Swizzled<In>::block};
  };
  const int side = grid::index().x;
  ptx::write_map(&maps[side], draft, group::index().x,
                 side == 0 ? volume_of(factors.left, tile.y) : volume_of(factors.right, tile.x));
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

template <class Sum, class In>
inline constexpr bool suits_bulk_copies = suits_tensor_cores<Sum, In> && sizeof(In) < 8;

template <class Sum, class In, class Results>
void multiply_tiles(const Factors<In>& factors, const Results& results, Index2D tiles,
                    Specialized<TileShape> shape, View<const ptx::TensorMap> maps,
                    Specialized<bool> has_maps) {
  const TileLayout layout(std::min(unit_of_device(), static_cast<MatrixUnit>(shape->best_unit)),
                          shape->lanes);
  const Index2D tile = tile_of_group(tiles);
  const Index2D corner{tile.x * shape->columns, tile.y * shape->rows};
  const Operand<In> left = factors.own_part(factors.left, corner.y);
  const Operand<In> right = factors.own_part(factors.right, corner.x);

  Sum values[most_held];
  Held<Sum> sums{layout, {shape->columns, shape->rows}, values};
  if (!layout.is_gpu()) {  // A core's tile is far larger, and lives in its caches.
    sums.values =
        shared_elements<Sum>(shape->rows * shape->columns, Area::own, 64) + layout.thread();
    sums.spacing = layout.threads();
  }
  sums.fill(0);
  const int depth = left.matrix.extent().x;
  if (suits_bulk_copies<Sum, In> && has_maps && layout.unit == MatrixUnit::warpgroups) {
    const auto mapped = [&](int index, const View3D<const In>& side, int first) {
      const int plane = side.stride().z == 0 ? 0 : grid::index().z;
      return MappedOperand{&maps[index],
                           {grid::index().y * factors.part_depth, first, plane},
                           runs_along_depth(side)};
    };
    if constexpr (suits_bulk_copies<Sum, In>) {
      multiply_with_bulk_copies<In>(sums, mapped(0, factors.left, corner.y),
                                    mapped(1, factors.right, corner.x), depth, shape->steps);
    }
  } else {
    add_product<suits_tensor_cores<Sum, In>>(sums, left, right, depth, shape->steps);
  }
  results.with_own(
      [&](const auto& matrix, const auto& finish) { store(sums, Window{matrix, corner}, finish); });
}

}  // namespace kiln::detail::matrix
