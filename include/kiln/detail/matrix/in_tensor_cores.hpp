// A product on NVIDIA's tensor cores: by each warp from registers, or by four warps at once from
// shared memory.
#pragma once

#include <concepts>
#include <cstdint>

#include "kiln/detail/matrix/swizzled.hpp"

namespace kiln::detail::matrix {

/// The left side of a product, when it is a tile. Its elements are already in the right registers.
template <class In>
struct HeldOperand {
  Held<const In> tile;

  static bool can_describe() { return true; }

  void read(int band, int depth, std::uint32_t* words) const {
    const In* first = &tile.at(band * tile.layout.rows_in_band(), depth / tile.layout.across);
    unrolled(4, [&](int word) {
      words[word] = first[2 * word].bits() | std::uint32_t{first[2 * word + 1].bits()} << 16;
    });
  }
};

/// A warp's registers for one instruction's depth of both operands, by 16 of their breadth.
template <class In>
struct Fragments {
  ptx::Word<In> left[most_held / 16][4], right[most_held / 16][4];
};

/// Adds products of operands that have arrived. `Left` is a Swizzled or a HeldOperand.
template <class Sum, class In, class Left>
struct SliceProduct {
  static constexpr int step = ptx::depth_of<In>;
  static constexpr bool has_held_left = std::same_as<Left, HeldOperand<In>>;

  Held<Sum> sums;
  Left left;
  Swizzled<In> right;

  bool is_by_warpgroups() const {
    return sums.layout.unit == MatrixUnit::warpgroups && sums.layout.warps % 4 == 0 &&
           left.can_describe() && right.can_describe();
  }

  int steps() const { return right.extent.x / step; }

  /// Warpgroups go on in the background, until `finish`.
  void start() const {
    if constexpr (sizeof(In) < 8) {
      if (is_by_warpgroups()) return start_in_warpgroups();
    }
    unrolled(steps(), [&](int index) {
      Fragments<In> fragments;
      read(index, fragments);
      multiply(fragments);
    });
  }

  /// The two halves of a step by warps.
  void read(int index, Fragments<In>& to) const {
    const TileLayout& layout = sums.layout;
    unrolled(sums.bands(), [&](int band) {
      if constexpr (has_held_left) {
        left.read(band, index * step, to.left[band]);
      } else {
        left.read(layout.lane, {index * step, layout.first_row_of_band(band)}, true, to.left[band]);
      }
    });
    unrolled(sums.extent.x / 16, [&](int pair) {
      right.read(layout.lane, {index * step, pair * 16}, false, to.right[pair]);
    });
  }
  void multiply(const Fragments<In>& from) const {
    unrolled(sums.extent.x / 8 * sums.bands(), [&](int index) {
      const int band = index % sums.bands();
      const int part = index / sums.bands();
      ptx::multiply_in_warp<In>(sums_from(band, part * 8), from.left[band],
                                from.right[part / 2] + part % 2 * 2);
    });
  }

  /// Waits for all but the latest few.
  void finish(int left_running = 0) const {
    if (is_by_warpgroups()) ptx::wait_for_products(sums.values, sums.size(), left_running);
  }

 private:
  Sum* sums_from(int band, int column) const {
    return &sums.at(band * sums.layout.rows_in_band(), column / sums.layout.across);
  }

  void start_in_warpgroups() const {
    const TileLayout& layout = sums.layout;
    std::uint32_t a[has_held_left ? most_held / 2 : 1];
    if constexpr (has_held_left) {
      unrolled(steps() * sums.bands(), [&](int index) {
        left.read(index % sums.bands(), index / sums.bands() * step, a + 4 * index);
      });
      ptx::begin_batch_of_products(a, 4 * steps() * sums.bands());
    }
    ptx::begin_batch_of_products(sums.values, sums.size());
    unrolled(steps() * sums.bands(), [&](int index) {
      const int band = index % sums.bands();
      const int depth = index / sums.bands() * step;
      const ptx::Described b = right.describe({depth, 0});
      if constexpr (has_held_left) {
        ptx::multiply_in_warpgroup<In>(sums_from(band, 0), sums.extent.x, a + 4 * index, b);
      } else {
        const int first_row = (band * layout.warps + (layout.warp & -4)) * band_rows;
        ptx::multiply_in_warpgroup<In>(sums_from(band, 0), sums.extent.x,
                                       left.describe({depth, first_row}), b);
      }
    });
    ptx::end_batch_of_products();
  }
};

}  // namespace kiln::detail::matrix
