// A matrix times a few vectors, which reads the matrix once and at the speed of memory.
#pragma once

#include "kiln/algorithms/detail/matmul/kernels.hpp"

namespace kiln::detail::matrix {

/// A thread's elements of a group's block. Each is numbered along a line of memory, and by its line.
struct ThinShare {
  ThinShape shape;
  Index2D thread;  ///< Along memory, and across it.

  bool is_along_depth() const { return shape.along_depth != 0; }

  /// Between places in memory's axes and those with the depth for x. It is its own inverse.
  Index2D turned(Index2D place) const { return is_along_depth() ? place : swapped(place); }

  /// How many of the depth and of the rows it has.
  Index2D count() const { return turned({shape.pieces * shape.piece, shape.lines}); }

  /// The depth and row in the block, of a thread's own depth and row.
  Index2D place(Index2D own) const {
    const Index2D in_lines = turned(own);
    const int piece = shape.piece;
    return turned({thread.x * piece + (in_lines.x / piece * shape.across * piece + in_lines.x % piece),
                   thread.y + in_lines.y * shape.down});
  }
};

/// `count` elements that lie side by side, and are all inside the window or all outside.
template <class In>
void read_or_zero(const Operand<In>& from, Index2D place, int count, In* to) {
  constexpr int most = std::min<int>(ThinShape::most_in_piece, 16 / sizeof(In));
  if (from.has(place)) return read_piece<most>(from.address(place), count, to);
  unrolled(count, [&](int index) { to[index] = In{}; });
}

/// Adds one block's products to the thread's sums, which are by row and then by vector.
template <class Sum, class In>
void add_thin_block(const ThinShare& share, const Operand<In>& matrix, const Operand<In>& vectors,
                    Sum* sums) {
  const ThinShape& shape = share.shape;
  const Index2D count = share.count();
  const int in_line = shape.pieces * shape.piece;
  In a[ThinShape::most_read];
  unrolled(shape.lines * shape.pieces, [&](int index) {
    const Index2D own{index % shape.pieces * shape.piece, index / shape.pieces};
    read_or_zero(matrix, share.place(share.turned(own)), shape.piece, a + index * shape.piece);
  });
  unrolled(shape.vectors, [&](int vector) {
    const int piece = shape.vector_pieces != 0 ? shape.piece : 1;
    In b[ThinShape::most_read];
    unrolled(count.x / piece, [&](int index) {
      read_or_zero(vectors, {share.place({index * piece, 0}).x, vector}, piece, b + index * piece);
    });
    unrolled(count.x * count.y, [&](int index) {
      const Index2D own = share.turned({index % in_line, index / in_line});
      Sum& sum = sums[own.y * shape.vectors + vector];
      sum = plus_product(sum, static_cast<Sum>(a[index]), static_cast<Sum>(b[own.x]));
    });
  });
}

template <class Sum, class In, class Results>
void multiply_thin(const Factors<In>& factors, const Results& results, Specialized<ThinShape> shape) {
  const ThinShare share{shape, {group::index().x, group::index().y}};
  const Index2D block = shape->block();
  const int first_row = grid::index().x * block.y;
  const Operand<In> matrix = factors.own_part(factors.left, first_row);
  const Operand<In> vectors = factors.own_part(factors.right, 0);
  const int count = share.count().y * shape->vectors;

  Sum sums[ThinShape::most_read * ThinShape::most_vectors];
  unrolled(count, [&](int index) { sums[index] = 0; });
  const int depth = matrix.matrix.extent().x;
  KILN_DETAIL_ROLLED
  for (int left_over = depth; left_over > 0; left_over -= block.x) {
    const Index2D start{depth - left_over, 0};
    add_thin_block(share, matrix.moved(start), vectors.moved(start), sums);
  }

  // The threads that share a row each have a line of shared memory, and those are added up.
  const int sharers = share.turned({shape->across, shape->down}).x;
  const int results_in_block = block.y * shape->vectors;
  const int pitch = results_in_block | 1;
  Sum* const lines = shared_elements<Sum>(sharers * pitch, Area::slices);
  unrolled(count, [&](int index) {
    const int row = share.place({0, index / shape->vectors}).y;
    lines[share.turned(share.thread).x * pitch + index % shape->vectors * block.y + row] = sums[index];
  });
  group::barrier();
  KILN_DETAIL_ROLLED
  for (int index = group::linear_index(); index < results_in_block; index += shape->across * shape->down) {
    Sum sum{};
    for (int line = 0; line < sharers; ++line) sum = plus_product(sum, lines[line * pitch + index], Sum{1});
    const Index2D place{index / block.y, first_row + index % block.y};
    results.with_own([&]<class Out>(const View2D<Out>& out, const auto& finish) {
      if (place.y < out.extent().y) out[place] = static_cast<Out>(finish(sum, place));
    });
  }
}

}  // namespace kiln::detail::matrix
