// The kernel of a matrix product whose groups make tiles of the output.
#pragma once

#include <algorithm>
#include <optional>

#include "kiln/algorithms/detail/matmul/kernels.hpp"
#include "kiln/detail/matrix/store.hpp"
#include "kiln/detail/matrix/with_bulk_copies.hpp"

namespace kiln::detail::matrix {

template <class Sum, class In>
inline constexpr bool suits_bulk_copies = suits_tensor_cores<Sum, In> && sizeof(In) < 8;

/// The work of a launch: x and y count the output's tiles.
struct Tiling {
  Index2D tiles;
  std::int32_t parts;
  std::int32_t count;  ///< Of the shares, each of which is one part of one tile of one batch.

  /// Shares go across a stripe of a few rows of tiles, so that those which run at the same time
  /// read few rows and few columns.
  Index2D tile(unsigned number) const {
    constexpr int stripe = 8;
    const auto in_stripe = static_cast<unsigned>(stripe * tiles.x);
    const auto first_row = static_cast<int>(number / in_stripe) * stripe;
    const auto height = static_cast<unsigned>(std::min(stripe, tiles.y - first_row));
    const unsigned within = number % in_stripe;
    return {static_cast<int>(within / height), first_row + static_cast<int>(within % height)};
  }

  /// The tile's number, the part and the batch.
  Index3D place(unsigned share) const {
    const auto in_part = static_cast<unsigned>(tiles.x * tiles.y);
    const unsigned plane = share / in_part;
    const auto batch = static_cast<int>(plane / static_cast<unsigned>(parts));
    return {static_cast<int>(share % in_part), static_cast<int>(plane) - batch * parts, batch};
  }
};

/// With `has_maps` there are only as many groups as run at once, and each takes shares in turn.
/// Otherwise each has one.
template <class Sum, class In, class Results>
void multiply_tiles(const Factors<In>& factors, const Results& results, Tiling tiling,
                    Specialized<TileShape> shape, View<ptx::TensorMap> maps,
                    Specialized<bool> has_maps) {
  const TileLayout layout(std::min(unit_of_device(), static_cast<MatrixUnit>(shape->best_unit)),
                          shape->lanes);
  Sum values[most_held];
  Held<Sum> sums{layout, {shape->columns, shape->rows}, values};
  if (!layout.is_gpu()) {  // A core's tile is far larger, and lives in its caches.
    sums.values =
        shared_elements<Sum>(shape->rows * shape->columns, Area::own, 64) + layout.thread();
    sums.spacing = layout.threads();
  }
  const int turns = has_maps ? (tiling.count - 1 - grid::index().x) / grid::size().x + 1 : 1;
  const auto share_of = [&](int turn) {
    const Index3D place =
        has_maps ? tiling.place(static_cast<unsigned>(turn * grid::size().x + grid::index().x))
                 : grid::index();
    const Index2D tile = tiling.tile(static_cast<unsigned>(place.x));
    return factors.share({tile.x * shape->columns, tile.y * shape->rows}, place.y, place.z);
  };
  const auto store_as = [&](const Share& share, std::optional<char*> room) {
    results.with_matrix(share, [&](const auto& matrix, const auto& finish) {
      store(sums, Window{matrix, share.corner}, finish, room);
    });
  };

  if constexpr (suits_bulk_copies<Sum, In>) {
    if (has_maps && layout.unit == MatrixUnit::warpgroups) {
      ptx::TensorMap* const own_maps = &maps[2 * grid::index().x];
      BulkProducts<Sum, In, decltype(share_of)> products(sums, {factors.left, own_maps},
                                                         {factors.right, own_maps + 1},
                                                         shape->steps.stages, turns, share_of);
      KILN_DETAIL_ROLLED
      for (int turn = 0; turn < turns; ++turn) {
        const Share share = share_of(turn);
        sums.fill(0);
        store_as(share, products.add(share));
        products.free_stages();
      }
      return;
    }
  }
  int turn = 0;
  do {
    const Share share = share_of(turn);
    sums.fill(0);
    add_product<suits_tensor_cores<Sum, In>>(sums, factors.left_of(share), factors.right_of(share),
                                             share.depth, shape->steps);
    store_as(share, {});
  } while (has_maps && ++turn < turns);
}

}  // namespace kiln::detail::matrix
