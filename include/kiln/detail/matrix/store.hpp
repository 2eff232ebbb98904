// Writes a tile to a matrix, in accesses as wide as the matrix allows.
#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>

#include "kiln/detail/matrix/layout.hpp"

namespace kiln::detail::matrix {

/// Stores `finish(element, place)` at each place of the matrix that the tile covers.
template <class T, class Out, class Finish>
struct TileStore {
  Held<T> tile;
  Window<Out> out;
  const Finish& finish;
  /// Shared memory for eight rows of this warp's, where not all of the slices' is free.
  std::optional<char*> room = {};

  void run() const {
    const TileLayout& layout = tile.layout;
    if (tile.is_column()) {
      if (layout.column(0) == 0) by_elements();
    } else if (layout.has_tensor_cores()) {
      through_shared_memory();
    } else if (layout.is_gpu() && out.covers(tile.extent) &&
               out.has_aligned_rows(piece_alignment<Out>(layout.run))) {
      by_runs();
    } else {
      by_elements();
    }
  }

 private:
  using Element = std::remove_const_t<T>;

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

  /// A tensor core leaves a lane only two neighbouring elements. So a warp puts eight rows
  /// together, and then goes along them. That is a loop, which keeps a long `finish` in the cache
  /// of code.
  void through_shared_memory() const {
    const TileLayout& layout = tile.layout;
    Element* const lines =
        room ? reinterpret_cast<Element*>(*room)
             : shared_elements<Element>(layout.warps * 8 * pitch(), Area::slices) +
                   layout.warp * 8 * pitch();
    group::barrier();  // A product may still be using the slices.
    unrolled(tile.rows(), [&](int row) {
      unrolled(tile.columns() / 2, [&](int pair) {
        write_piece<2, Element>(&tile.at(row, 2 * pair), 2,
                                lines + (layout.lane >> 2) * pitch() + layout.column(2 * pair));
      });
      kiln_warp_barrier();
      const Window<Out> to = out.moved({0, layout.first_row_of_band(row / 2) + row % 2 * 8});
      if (out.has_aligned_rows(16) && to.covers({tile.extent.x, 8})) {
        write_chunks(lines, to);
      } else {
        write_elements(lines, to);
      }
      kiln_warp_barrier();
    });
  }

  /// Each of the eight rows starts in other banks.
  int pitch() const { return tile.extent.x + std::max(8, 16 / int{sizeof(T)}); }

  /// In each round, the lanes take `count` elements each of the eight rows.
  Index2D place_in_lines(int round, int count) const {
    const auto width = static_cast<unsigned>(tile.extent.x);
    const auto first = static_cast<unsigned>(round * warp_lanes * count);
    const unsigned number = first % width + static_cast<unsigned>(tile.layout.lane * count);
    return {static_cast<int>(number % width), static_cast<int>(first / width + number / width)};
  }

  void write_chunks(const Element* lines, const Window<Out>& to) const {
    constexpr int chunk = std::min<int>(16 / sizeof(Out), 8);
    constexpr int piece = std::min<int>(16 / sizeof(T), chunk);
    const int rounds = 8 * tile.extent.x / (warp_lanes * chunk);
    const int at_once =
        std::min(rounds & -rounds, 16 / chunk);  // So that loads in `finish` overlap.
    // Then a lane keeps its columns, and what `finish` loads by column alone leaves the loop.
    const int per_turn = at_once * warp_lanes * chunk;
    const bool has_whole_rows = per_turn % tile.extent.x == 0;
    KILN_DETAIL_ROLLED
    for (int turn = 0; turn < rounds / at_once; ++turn) {
      const auto place_of = [&](int round) {
        if (!has_whole_rows) return place_in_lines(turn * at_once + round, chunk);
        return place_in_lines(round, chunk) + Index2D{0, turn * (per_turn / tile.extent.x)};
      };
      Out results[16];
      unrolled(at_once * chunk / piece, [&](int index) {
        const Index2D place = place_of(index * piece / chunk) + Index2D{index * piece % chunk, 0};
        Element values[piece];
        read_piece<piece>(lines + place.y * pitch() + place.x, piece, values);
        unrolled(piece, [&](int x) {
          results[index * piece + x] =
              static_cast<Out>(finish(values[x], to.corner + place + Index2D{x, 0}));
        });
      });
      unrolled(at_once, [&](int index) {
        write_piece<chunk>(results + index * chunk, chunk, to.address(place_of(index)));
      });
    }
  }

  void write_elements(const Element* lines, const Window<Out>& to) const {
    constexpr int at_once = 4;
    KILN_DETAIL_ROLLED
    for (int first = 0; first < 8 * tile.extent.x / warp_lanes; first += at_once) {
      unrolled(at_once, [&](int index) {
        const Index2D place = place_in_lines(first + index, 1);
        const Element value = lines[place.y * pitch() + place.x];
        if (to.has(place)) *to.address(place) = static_cast<Out>(finish(value, to.corner + place));
      });
    }
  }
};

template <class T, class Out, class Finish>
void store(const Held<T>& tile, const Window<Out>& out, const Finish& finish,
           std::optional<char*> room = {}) {
  TileStore<T, Out, Finish>{tile, out, finish, room}.run();
}

template <class T, class Out>
void store(const Held<T>& tile, const Window<Out>& out) {
  store(tile, out, [](T value, Index2D /*place*/) { return value; });
}

/// A copy of the tile in shared memory, from which any thread can read any element.
template <class T>
Operand<T> spill(const Held<const T>& tile) {
  const std::int64_t size = tile.extent.size();
  const std::uint64_t handle =
      kiln_allocate_shared(static_cast<std::uint32_t>(size * sizeof(T)), 16,
                           static_cast<std::uint32_t>(Area::spilled_tile));
  const View2D<T> copy = ViewAccess::make<View<T>>({handle, 0}, size).as_2d(tile.extent);
  group::barrier();
  store(tile, Window<T>{copy, {0, 0}});
  group::barrier();
  return {copy, {0, 0}};
}

}  // namespace kiln::detail::matrix
