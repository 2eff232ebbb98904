// A matrix times a few vectors, which reads the matrix once and at the speed of memory.
#pragma once

#include "kiln/algorithms/detail/matmul/kernels.hpp"

namespace kiln::detail::matrix {

/// A thread's elements of a group's block. Each is numbered along a line of memory, and by its
/// line.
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
    return turned(
        {thread.x * piece + (in_lines.x / piece * shape.across * piece + in_lines.x % piece),
         thread.y + in_lines.y * shape.down});
  }
};

/// `count` elements that lie side by side, and are all inside the window or all outside.
template <class In>
void read_or_zero(const Operand<In>& from, Index2D place, int count, bool is_inside, In* to) {
  constexpr int most = std::min<int>(ThinShape::most_in_piece, 16 / sizeof(In));
  if (is_inside || from.has(place)) return read_piece<most>(from.address(place), count, to);
  unrolled(count, [&](int index) { to[index] = In{}; });
}

/// Adds one block's products to the thread's sums, which are by row and then by vector.
template <class Sum, class In>
void add_thin_block(const ThinShare& share, const Operand<In>& matrix, const Operand<In>& vectors,
                    bool is_inside, Sum* sums) {
  const ThinShape& shape = share.shape;
  const Index2D count = share.count();
  const int in_line = shape.pieces * shape.piece;
  In a[ThinShape::most_read];
  unrolled(shape.lines * shape.pieces, [&](int index) {
    const Index2D own{index % shape.pieces * shape.piece, index / shape.pieces};
    read_or_zero(matrix, share.place(share.turned(own)), shape.piece, is_inside,
                 a + index * shape.piece);
  });
  unrolled(shape.vectors, [&](int vector) {
    const int piece = shape.vector_pieces != 0 ? shape.piece : 1;
    In b[ThinShape::most_read];
    unrolled(count.x / piece, [&](int index) {
      read_or_zero(vectors, {share.place({index * piece, 0}).x, vector}, piece, is_inside,
                   b + index * piece);
    });
    unrolled(count.x * count.y, [&](int index) {
      const Index2D own = share.turned({index % in_line, index / in_line});
      Sum& sum = sums[own.y * shape.vectors + vector];
      sum = plus_product(sum, widened<Sum>(a[index]), widened<Sum>(b[own.x]));
    });
  });
}

template <class Sum, class In, class Results>
void multiply_thin(const Factors<In>& factors, const Results& results,
                   Specialized<ThinShape> shape) {
  const ThinShare share{shape, {group::index().x, group::index().y}};
  const Index2D block = shape->block();
  const int rows = shape->rows();
  const int first_row = grid::index().x * rows;
  const Share whole = factors.share({0, first_row}, grid::index().y, grid::index().z);
  const Operand<In> matrix = factors.left_of(whole);
  const Operand<In> vectors = factors.right_of(whole);
  const int count = share.count().y * shape->vectors;

  // The threads that share a row each have a line of shared memory, and those are added up.
  const int sharers = share.turned({shape->across, shape->down}).x;
  const int pitch = rows * shape->vectors | 1;
  Sum* const lines = shared_elements<Sum>(sharers * pitch, Area::slices);
  Sum sums[ThinShape::most_read];
  const auto each_sum = [&](int first, const auto& body) {
    unrolled(count, [&](int index) {
      const int row = first + share.place({0, index / shape->vectors}).y;
      body(sums[index],
           lines[share.turned(share.thread).x * pitch + index % shape->vectors * rows + row]);
    });
  };
  const auto save = [](const Sum& sum, Sum& saved) { saved = sum; };

  // With one block, the sums stay in registers throughout.
  const bool has_one_block = shape->blocks == 1;
  const int depth = matrix.matrix.extent().x;
  unrolled(count, [&](int index) { sums[index] = 0; });
  for (int first = 0; !has_one_block && first < rows; first += block.y) each_sum(first, save);
  KILN_DETAIL_ROLLED
  for (int left_over = depth; left_over > 0; left_over -= block.x) {
    KILN_DETAIL_ROLLED
    for (int first = 0;; first += block.y) {
      const Operand<In> part = matrix.moved({depth - left_over, first});
      const auto add = [&](bool is_inside) {
        add_thin_block(share, part, vectors.moved({depth - left_over, 0}), is_inside, sums);
      };
      if (!has_one_block) each_sum(first, [](Sum& sum, const Sum& saved) { sum = saved; });
      part.covers(block) ? add(true) : add(false);
      if (has_one_block) break;
      each_sum(first, save);
      if (first + block.y >= rows) break;
    }
  }
  if (has_one_block) each_sum(0, save);
  group::barrier();
  KILN_DETAIL_ROLLED
  for (int index = group::linear_index(); index < rows * shape->vectors;
       index += shape->across * shape->down) {
    Sum sum{};
    for (int line = 0; line < sharers; ++line)
      sum = plus_product(sum, lines[line * pitch + index], Sum{1});
    const Index2D place{index / rows, first_row + index % rows};
    results.with_matrix(whole, [&]<class Out>(const View2D<Out>& out, const auto& finish) {
      if (place.y < out.extent().y) out[place] = static_cast<Out>(finish(sum, place));
    });
  }
}

}  // namespace kiln::detail::matrix
