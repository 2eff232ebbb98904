// A product on a processor's core, where each thread is a lane of a vector. Slices of the operands
// are packed in the order that they are read in. A block of sums then stays in registers for a whole
// slice, and the columns that it needs stay in the nearest cache.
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

  /// The lanes read along memory.
  template <class In>
  void pack(const TileLayout& layout, const Operand<In>& operand, Index2D extent) const {
    const bool along_depth = operand.runs_along_x();
    const Operand<In> lines = along_depth ? operand : operand.transposed();
    const Index2D size = along_depth ? extent : swapped(extent);
    const int lane_step = along_depth ? width : width == 1 ? pitch : 1;
    const int whole = operand.covers(extent) ? size.x / layout.lanes * layout.lanes : 0;
    const auto target = [&](int x, int y) {
      return (along_depth ? at(x, y) : at(y, x)) + layout.lane * lane_step;
    };
    for (int y = layout.warp; y < size.y; y += layout.warps) {
      const In* own = lines.address({layout.lane, y});
      for (int x = 0; x < whole; x += layout.lanes) {
        *target(x, y) = static_cast<Sum>(own[std::int64_t{x} * lines.matrix.stride().x]);
      }
      for (int x = whole; x < size.x; x += layout.lanes) {
        if (x + layout.lane < size.x) *target(x, y) = static_cast<Sum>(lines[{x + layout.lane, y}]);
      }
    }
  }
};

template <class Sum, class In>
void multiply_in_vectors(const Held<Sum>& sums, const Operand<In>& left, const Operand<In>& right,
                         int depth, const Steps& steps) {
  const TileLayout& layout = sums.layout;
  const int rows = steps.block_rows;
  const int columns = steps.block_columns;
  const int pitch = steps.depth + 16;  // So that a block's rows do not share sets of the cache.
  Sum* const slices = shared_elements<Sum>((sums.extent.x + sums.extent.y) * pitch, Area::slices, 64);
  const PackedSlice<Sum> lefts{slices, 1, pitch};
  const PackedSlice<Sum> rights{slices + sums.extent.y * pitch, columns * layout.lanes, pitch};

  // Blocks that lie beyond the matrices would only add zeros.
  const auto needed = [](const Operand<In>& operand, int breadth, int unit) {
    const std::int64_t inside = std::int64_t{operand.matrix.extent().y} - operand.corner.y;
    return (static_cast<int>(std::clamp<std::int64_t>(inside, 0, breadth)) + unit - 1) / unit * unit;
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
        block[y][x] = plus_product(block[y][x], a[k + y * pitch], b[k * rights.width + x * layout.lanes]);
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
