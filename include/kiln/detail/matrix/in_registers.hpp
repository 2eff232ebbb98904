// A product on any GPU. Slices of the operands pass through shared memory, and each thread
// multiplies a few of their rows by a few of their columns. The next slice is read meanwhile.
#pragma once

#include "kiln/detail/matrix/layout.hpp"

namespace kiln::detail::matrix {

/// Moves one operand to shared memory, where each step of the depth is a line.
template <class Sum, class In>
class SliceMover {
 public:
  static constexpr int piece = 4;
  static constexpr int most_moved = 64 * piece;

  SliceMover(const TileLayout& layout, const Operand<In>& operand, int breadth, int depth)
      : layout_(layout),
        along_depth_(operand.runs_along_x()),
        lines_(along_depth_ ? operand : operand.transposed()),
        extent_(along_depth_ ? Index2D{depth, breadth} : Index2D{breadth, depth}),
        pitch_(breadth + piece),  // The gap spreads a transposing store over the banks.
        size_(depth * pitch_) {}

  int pitch() const { return pitch_; }
  int size() const { return size_; }

  /// Reads the thread's pieces of the slice that starts at that depth.
  void read(int depth, In* pieces) const {
    const Operand<In> from = lines_.moved(along_depth_ ? Index2D{depth, 0} : Index2D{0, depth});
    if (lines_.has_aligned_rows(piece_alignment<In>(piece)) && from.covers(extent_)) {
      each_piece([&](int index, Index2D place) {
        read_piece<piece>(from.address(place), piece, pieces + index * piece);
      });
    } else {
      each_piece([&](int index, Index2D place) {
        unrolled(piece, [&](int x) { pieces[index * piece + x] = from[{place.x + x, place.y}]; });
      });
    }
  }

  void write(const In* pieces, Sum* slice) const {
    each_piece([&](int index, Index2D place) {
      Sum wide[piece];
      unrolled(piece, [&](int x) { wide[x] = widened<Sum>(pieces[index * piece + x]); });
      if (!along_depth_) return write_piece<piece>(wide, piece, slice + place.y * pitch_ + place.x);
      unrolled(piece, [&](int x) { slice[(place.x + x) * pitch_ + place.y] = wide[x]; });
    });
  }

 private:
  void each_piece(const auto& body) const {
    const auto in_line = static_cast<unsigned>(extent_.x / piece);
    const int count = extent_.x / piece * extent_.y;
    const int threads = layout_.threads();
    const auto thread = static_cast<unsigned>(layout_.thread());
    unrolled((count + threads - 1) / threads, [&](int index) {
      if ((index + 1) * threads > count && index * threads + layout_.thread() >= count) return;
      // Where a round of the threads takes whole lines, only the line depends on the round.
      const bool is_even = static_cast<unsigned>(threads) % in_line == 0;
      const unsigned number = is_even ? thread : static_cast<unsigned>(index * threads) + thread;
      const int skipped = is_even ? index * threads / static_cast<int>(in_line) : 0;
      body(index, Index2D{static_cast<int>(number % in_line) * piece,
                          static_cast<int>(number / in_line) + skipped});
    });
  }

  TileLayout layout_;
  bool along_depth_;
  Operand<In> lines_;  ///< With x along memory.
  Index2D extent_;     ///< Of a slice, likewise.
  int pitch_, size_;
};

template <class Sum, class In>
void multiply_in_registers(const Held<Sum>& sums, const Operand<In>& left, const Operand<In>& right,
                           int depth, const Steps& steps) {
  using Mover = SliceMover<Sum, In>;
  const TileLayout& layout = sums.layout;
  const Mover lefts(layout, left, sums.extent.y, steps.depth);
  const Mover rights(layout, right, sums.extent.x, steps.depth);
  const int slice_size = lefts.size() + rights.size();
  Sum* const slices = shared_elements<Sum>(2 * slice_size, Area::slices);
  In left_pieces[Mover::most_moved];
  In right_pieces[Mover::most_moved];

  const auto read = [&](int start) {
    lefts.read(start, left_pieces);
    rights.read(start, right_pieces);
  };
  const auto write = [&](Sum* slice) {
    lefts.write(left_pieces, slice);
    rights.write(right_pieces, slice + lefts.size());
    group::barrier();
  };
  const auto multiply = [&](const Sum* slice) {
    const int rows_at_once = layout.has_tensor_cores() ? 1 : 4;
    unrolled(steps.depth, [&](int k) {
      Sum a[most_held / 4];
      Sum b[most_held / 4];
      unrolled(sums.rows() / rows_at_once, [&](int index) {
        const int row = index * rows_at_once;
        read_piece<4>(slice + layout.row(row) + k * lefts.pitch(), rows_at_once, a + row);
      });
      unrolled(sums.columns() / layout.run, [&](int index) {
        const int column = index * layout.run;
        read_piece<4>(slice + layout.column(column) + (lefts.size() + k * rights.pitch()),
                      layout.run, b + column);
      });
      unrolled(sums.rows(), [&](int row) {
        unrolled(sums.columns(), [&](int column) {
          sums.at(row, column) = plus_product(sums.at(row, column), a[row], b[column]);
        });
      });
    });
  };

  read(0);
  group::barrier();  // An earlier product may still be using the slices.
  write(slices);
  int current = 0;
  KILN_DETAIL_ROLLED
  for (int left_over = depth; left_over > 0; left_over -= steps.depth) {
    read(depth - left_over + steps.depth);  // Past the end, this gives zeros.
    multiply(slices + current * slice_size);
    current ^= 1;
    write(slices + current * slice_size);
  }
}

}  // namespace kiln::detail::matrix
