// Writes a tile to a matrix, in accesses as wide as the matrix allows.
#pragma once

#include <algorithm>
#include <type_traits>

#include "kiln/detail/matrix/layout.hpp"

namespace kiln::detail::matrix {

/// Stores `finish(element, place)` at each place of the matrix that the tile covers.
template <class T, class Out, class Finish>
struct TileStore {
  Held<T> tile;
  Window<Out> out;
  const Finish& finish;

  void run() const {
    const TileLayout& layout = tile.layout;
    if (tile.is_column()) {
      if (layout.column(0) == 0) by_elements();
    } else if (layout.has_tensor_cores()) {
      through_shared_memory();
    } else if (layout.is_gpu() && out.covers(tile.extent) && out.has_aligned_rows(piece_alignment<Out>(layout.run))) {
      by_runs();
    } else {
      by_elements();
    }
  }

 private:
  Out finished(int row, int column) const {
    return static_cast<Out>(finish(tile.at(row, column), out.corner + tile.place(row, column)));
  }

  void by_elements() const {
    tile.each([&](int row, int column) {
      const Index2D place = tile.place(row, column);
      if (out.has(place)) *out.address(place) = finished(row, column);
    });
  }

  /// All of a row's loads in `finish` come before its stores, and so overlap.
  void by_runs() const {
    const int run = tile.layout.run;
    Out line[most_held];
    unrolled(tile.rows(), [&](int row) {
      unrolled(tile.columns(), [&](int column) { line[column] = finished(row, column); });
      Out* first = out.address(tile.place(row, 0));
      unrolled(tile.columns() / run, [&](int piece) {
        write_piece<4>(line + piece * run, run, first + piece * run * tile.layout.across);
      });
    });
  }

  /// A tensor core leaves a lane only two neighbouring elements. So a warp puts eight rows of a strip
  /// together, and then writes along them.
  void through_shared_memory() const {
    constexpr int strip_bytes = 256;
    const TileLayout& layout = tile.layout;
    const int width = std::min(tile.extent.x & -tile.extent.x, strip_bytes / int{sizeof(Out)});
    const int pitch = width + std::max(8, 16 / int{sizeof(Out)});  // Each row starts in other banks.
    Out* const lines = shared_elements<Out>(layout.warps * 8 * pitch, Area::slices) + layout.warp * 8 * pitch;
    const int strips = tile.extent.x / width;
    const int count = width / layout.across;
    const bool is_whole = out.covers(tile.extent);

    group::barrier();  // A product may still be using the slices.
    unrolled(tile.rows() * strips, [&](int index) {
      const int row = index / strips;
      const int first = index % strips * count;
      Out line[strip_bytes / 4];
      if (is_whole) {
        unrolled(count, [&](int column) { line[column] = finished(row, first + column); });
      } else {
        unrolled(count, [&](int column) {
          line[column] = out.has(tile.place(row, first + column)) ? finished(row, first + column) : Out{};
        });
      }
      unrolled(count / 2, [&](int pair) {
        write_piece<2>(line + 2 * pair, 2, lines + (layout.lane >> 2) * pitch + layout.column(2 * pair));
      });
      kiln_warp_barrier();
      const Index2D corner{index % strips * width, layout.first_row_of_band(row / 2) + row % 2 * 8};
      write_lines(lines, {width, pitch}, corner);
      kiln_warp_barrier();
    });
  }

  /// `size` is the width and the pitch of eight lines, which go to that corner of the tile.
  void write_lines(const Out* lines, Index2D size, Index2D corner) const {
    constexpr int chunk = 16 / sizeof(Out);
    const Window<Out> to = out.moved(corner);
    const auto place_of = [&](int round, int step) {
      const auto number = static_cast<unsigned>((round * warp_lanes + tile.layout.lane) * step);
      const auto width = static_cast<unsigned>(size.x);
      return Index2D(static_cast<int>(number % width), static_cast<int>(number / width));
    };
    const bool has_whole_chunks = out.has_aligned_rows(16) && (out.corner.x | out.matrix.extent().x) % chunk == 0;
    if (has_whole_chunks) {
      return unrolled((8 * size.x / chunk + warp_lanes - 1) / warp_lanes, [&](int round) {
        const Index2D place = place_of(round, chunk);
        if (size.x * 8 < warp_lanes * chunk && place.y >= 8) return;
        Out elements[chunk];
        read_piece<chunk>(lines + place.y * size.y + place.x, chunk, elements);
        if (to.has(place)) write_piece<chunk>(elements, chunk, to.address(place));
      });
    }
    KILN_DETAIL_ROLLED
    for (int round = 0; round < 8 * size.x / warp_lanes; round += 4) {
      unrolled(4, [&](int more) {
        const Index2D place = place_of(round + more, 1);
        const Out element = lines[place.y * size.y + place.x];
        if (to.has(place)) *to.address(place) = element;
      });
    }
  }
};

template <class T, class Out, class Finish>
void store(const Held<T>& tile, const Window<Out>& out, const Finish& finish) {
  TileStore<T, Out, Finish>{tile, out, finish}.run();
}

}  // namespace kiln::detail::matrix
