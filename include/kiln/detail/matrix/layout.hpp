// Which thread holds which element of a tile.
//
// A tile is cut into bands of 16 rows, and the warps take those in turn. So a row lies within one
// warp, and tiles with the same rows agree on which threads have each. Within a band, the lanes
// form a grid that repeats to the right, and each has a run of neighbouring columns:
//
//   | Unit              | Lanes across | Run | A thread's rows in a band |
//   |-------------------|--------------|-----|---------------------------|
//   | plain, vectors    | all          | 1   | 16                        |
//   | registers         | 8            | 4   | 4 in a row                |
//   | warps, warpgroups | 4            | 2   | 2, which are 8 apart      |
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "kiln/detail/matrix/operand.hpp"
#include "kiln/kernel/group.hpp"
#include "kiln/kernel/warp.hpp"

namespace kiln::detail::matrix {

inline constexpr int band_rows = 16;
inline constexpr int warp_lanes = 32;

/// The most elements of a tile that a thread of a GPU can hold.
inline constexpr int most_held = 256;

struct TileLayout {
  MatrixUnit unit;
  int lanes;  ///< Of a warp. With vectors it may be fewer than 32, if no rows are reduced.
  int warps, warp, lane;
  int across, run;
  int lane_step;  ///< From a lane to its neighbour on the right.

  explicit TileLayout(MatrixUnit kind, int lanes_in_warp = warp_lanes)
      : unit(kind), lanes(lanes_in_warp), warps(static_cast<int>(group::size().size()) / lanes) {
    // Where x is the lane, the vectoriser sees that a vector has one warp.
    const bool has_rows = group::size().x == lanes;
    const auto thread = static_cast<unsigned>(group::linear_index());
    warp = has_rows ? group::index().z * group::size().y + group::index().y
                    : static_cast<int>(thread / static_cast<unsigned>(lanes));
    lane = has_rows ? group::index().x : static_cast<int>(thread % static_cast<unsigned>(lanes));
    const bool has_blocks = unit == MatrixUnit::registers;
    across = has_tensor_cores() ? 4 : has_blocks ? 8 : lanes;
    run = has_tensor_cores() ? 2 : has_blocks ? 4 : 1;
    // Neighbouring lanes then read the same words of either operand, which shared memory favours.
    lane_step = has_blocks ? 2 : 1;
  }

  bool has_tensor_cores() const { return unit >= MatrixUnit::warps; }
  bool is_gpu() const { return unit >= MatrixUnit::registers; }
  int threads() const { return warps * lanes; }
  int thread() const { return warp * lanes + lane; }
  int rows_in_band() const { return band_rows * across / lanes; }

  int first_row_of_band(int band) const { return (band * warps + warp) * band_rows; }

  /// The tile's row and column for a thread's own.
  int row(int own) const {
    const int first = first_row_of_band(own / rows_in_band());
    const int within = own % rows_in_band();
    if (has_tensor_cores()) return first + (lane >> 2) + 8 * within;
    return first + (is_gpu() ? (lane & 1) * 4 + (lane >> 4) * 8 : 0) + within;
  }
  int column(int own) const {
    const int lane_x = is_gpu() ? lane >> (lane_step - 1) & (across - 1) : lane;
    return lane_x * run + (own / run * across * run + own % run);
  }

  /// As `unrolled` on a GPU. A processor's core keeps a tile in memory.
  void repeat(int count, const auto& body) const {
    if (is_gpu()) return unrolled(count, body);
    KILN_DETAIL_ROLLED
    for (int index = 0; index < count; ++index) body(index);
  }
};

/// A thread's part of a tile. It refers to the elements, which are in the order of a tensor core's
/// registers: by band, by run, by row, and along the run.
template <class T>
struct Held {
  TileLayout layout;
  Index2D extent;
  T* values;
  int spacing = 1;  ///< Of the values. It is more where threads keep theirs side by side.

  /// Such a tile has one element for each row, and each thread of that row has a copy.
  bool is_column() const { return extent.x == 1; }

  int bands() const { return extent.y / (band_rows * layout.warps); }
  int rows() const { return bands() * layout.rows_in_band(); }
  int columns() const { return is_column() ? 1 : extent.x / layout.across; }
  int size() const { return rows() * columns(); }

  T& at(int row, int column) const {
    if (is_column()) return values[row * spacing];
    const int height = layout.rows_in_band();
    const int run = layout.run;
    return values[(row / height * height * columns() +
                   (column / run * height + row % height) * run + column % run) *
                  spacing];
  }

  Index2D place(int row, int column) const {
    return {is_column() ? 0 : layout.column(column), layout.row(row)};
  }

  /// Calls `body` with each of the thread's own rows and columns.
  void each(const auto& body) const {
    layout.repeat(size(), [&](int index) { body(index / columns(), index % columns()); });
  }

  /// Folds each row into a tile of one column.
  void reduce_rows(const auto& op, const Held<std::remove_const_t<T>>& folds) const {
    const int exchanges = is_column() ? 0 : std::countr_zero(static_cast<unsigned>(layout.across));
    layout.repeat(rows(), [&](int row) {
      std::remove_const_t<T> fold = at(row, 0);
      layout.repeat(columns() - 1, [&](int column) { fold = op(fold, at(row, column + 1)); });
      unrolled(exchanges, [&](int step) {
        fold = op(fold, kiln::warp::shuffle_xor(fold, layout.lane_step << step));
      });
      folds.at(row, 0) = fold;
    });
  }

  void fill(const T& value) const {
    layout.repeat(size(), [&](int index) { values[index * spacing] = value; });
  }
};

}  // namespace kiln::detail::matrix
