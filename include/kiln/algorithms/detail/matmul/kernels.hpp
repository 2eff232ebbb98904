// The arguments of a matrix product's kernels, and the simplest of those. In a launch of groups, y
// is the part of the depth and z the batch.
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

  Share share(Index2D corner, int part, int batch) const {
    const int first = part * part_depth;
    return {corner, batch, part, first, std::min(part_depth, left.extent().x - first)};
  }

  Operand<In> left_of(const Share& share) const { return part_of(left, share, share.corner.y); }
  Operand<In> right_of(const Share& share) const { return part_of(right, share, share.corner.x); }

  static Operand<In> part_of(const View3D<const In>& side, const Share& share, int first) {
    return {
        side.slice_z(share.batch).subview({share.first_depth, 0}, {share.depth, side.extent().y}),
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

  /// Calls `store` with the matrix for a share, and what makes an element of it from a sum and a
  /// place.
  void with_matrix(const Share& share, const auto& store) const {
    const int batch = share.batch;
    if (is_split) {
      return store(parts.slice_z(batch * (parts.extent().z / out.extent().z) + share.part),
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

}  // namespace kiln::detail::matrix
