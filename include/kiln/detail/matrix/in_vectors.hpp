// A product on a processor's core, where each thread is a lane of a vector. Slices of the operands
// are packed in the order that they are read in. A block of sums then stays in registers for a
// whole slice, and the columns that it needs stay in the nearest cache.
#pragma once

#include <algorithm>

#include "kiln/detail/matrix/layout.hpp"

namespace kiln::detail::matrix {

/// A slice in strips of `width` along its breadth. In a strip, each step of the depth is a line.
template <class Sum>
struct PackedSlice {
  Sum* elements;
  int width, pitch;

  Sum* at(int depth, int breadth) const {
    return elements + (breadth / width * pitch + depth) * width + breadth % width;
  }

  /// The lanes lie along the depth if the width is one, and else along the breadth. They write
  /// whole vectors, for which there is room.
  template <class In>
  void pack(const TileLayout& layout, const Operand<In>& operand, Index2D extent) const {
    const bool along_depth = width == 1;
    const Operand<In> from = along_depth ? operand : operand.transposed();
    const Index2D size = along_depth ? extent : swapped(extent);
    const auto target = [&](int x, int y) {
      return (along_depth ? at(x, y) : at(y, x)) + layout.lane;
    };

    // First the whole vectors that lie inside the matrix, with no tests.
    const Index2D room = from.has({0, 0}) ? from.matrix.extent() - from.corner : Index2D{0, 0};
    const Index2D inner{std::min(size.x, room.x) / layout.lanes * layout.lanes,
                        std::min(size.y, room.y)};
    if (along_depth || !operand.runs_along_x()) {
      for (int y = layout.warp; y < inner.y; y += layout.warps) {
        for (int x = 0; x < inner.x; x += layout.lanes)
          *target(x, y) = widened<Sum>(*from.address({x + layout.lane, y}));
      }
    } else {  // Each lane walks along memory, which the vectoriser does by transposing squares.
      for (int x = layout.warp * layout.lanes; x < inner.x; x += layout.threads()) {
        const In* own = from.address({x + layout.lane, 0});
        for (int y = 0; y < inner.y; ++y)
          *target(x, y) = widened<Sum>(own[y * std::int64_t{from.matrix.stride().y}]);
      }
    }
    if (inner == size) return;
    for (int y = layout.warp; y < size.y; y += layout.warps) {
      for (int x = y < inner.y ? inner.x : 0; x < size.x; x += layout.lanes)
        *target(x, y) = widened<Sum>(from[{x + layout.lane, y}]);
    }
  }
};

template <class Sum, class In>
void multiply_in_vectors(const Held<Sum>& sums, const Operand<In>& left, const Operand<In>& right,
                         int depth, const Steps& steps) {
  const TileLayout& layout = sums.layout;
  const int rows = steps.block_rows;
  const int columns = steps.block_columns;
  const int pitch =
      steps.depth + layout.lanes;  // So that a block's rows do not share sets of the cache.
  const int left_width = left.runs_along_x() ? 1 : std::max(layout.lanes, rows);
  const int left_size = (sums.extent.y + left_width - 1) / left_width * left_width * pitch;
  Sum* const slices = shared_elements<Sum>(left_size + sums.extent.x * pitch, Area::slices, 64);
  const PackedSlice<Sum> lefts{slices, left_width, pitch};
  const PackedSlice<Sum> rights{slices + left_size, columns * layout.lanes, pitch};

  // Blocks that lie beyond the matrices would only add zeros.
  const auto needed = [](const Operand<In>& operand, int breadth, int unit) {
    const std::int64_t inside = std::int64_t{operand.matrix.extent().y} - operand.corner.y;
    return (static_cast<int>(std::clamp<std::int64_t>(inside, 0, breadth)) + unit - 1) / unit *
           unit;
  };
  const Index2D used{needed(right, sums.extent.x, rights.width), needed(left, sums.extent.y, rows)};

  const auto multiply = [&](int first_row, int first_column, int count) {
    Sum block[band_rows][4];
    const auto each = [&](const auto& body) {
      unrolled(rows, [&](int row) { unrolled(columns, [&](int column) { body(row, column); }); });
    };
    each([&](int y, int x) { block[y][x] = sums.at(first_row + y, first_column + x); });
    const Sum* a = lefts.at(0, layout.row(first_row));
    const Sum* b = rights.at(0, first_column * layout.lanes) + layout.lane;
    for (std::int64_t k = 0; k < count; ++k) {
      each([&](int y, int x) {
        block[y][x] =
            plus_product(block[y][x], a[k * left_width + y * (left_width == 1 ? pitch : 1)],
                         b[k * rights.width + x * layout.lanes]);
      });
    }
    each([&](int y, int x) { sums.at(first_row + y, first_column + x) = block[y][x]; });
  };

  KILN_DETAIL_ROLLED
  for (int left_over = depth; left_over > 0; left_over -= steps.depth) {
    const Index2D start{depth - left_over, 0};
    const int count = std::min(left_over, steps.depth);
    group::barrier();
    lefts.pack(layout, left.moved(start), {count, used.y});
    rights.pack(layout, right.moved(start), {count, used.x});
    group::barrier();
    KILN_DETAIL_ROLLED
    for (int column = 0; column * layout.lanes < used.x; column += columns) {
      KILN_DETAIL_ROLLED
      for (int row = 0; layout.row(row) < used.y; row += rows) multiply(row, column, count);
    }
  }
}

}  // namespace kiln::detail::matrix
