// A product on NVIDIA's tensor cores: by each warp from registers, or by four warps at once from
// shared memory. Copies of later slices run meanwhile.
#pragma once

#include <algorithm>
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

  /// Warpgroups go on in the background, until `finish`.
  void start() const {
    if constexpr (sizeof(In) < 8) {
      if (is_by_warpgroups()) return start_in_warpgroups();
    }
    multiply_in_warps();
  }

  /// Waits for all but the latest few.
  void finish(int left_running = 0) const {
    if (is_by_warpgroups()) ptx::wait_for_products(sums.values, sums.size(), left_running);
  }

 private:
  Sum* sums_from(int band, int column) const {
    return &sums.at(band * sums.layout.rows_in_band(), column / sums.layout.across);
  }

  void multiply_in_warps() const {
    const TileLayout& layout = sums.layout;
    unrolled(right.extent.x / step, [&](int k) {
      ptx::Word<In> a[most_held / band_rows][4];
      unrolled(sums.bands(), [&](int band) {
        if constexpr (has_held_left) {
          left.read(band, k * step, a[band]);
        } else {
          left.read(layout.lane, {k * step, layout.first_row_of_band(band)}, true, a[band]);
        }
      });
      unrolled(sums.extent.x / 16, [&](int pair) {
        ptx::Word<In> b[4];
        right.read(layout.lane, {k * step, pair * 16}, false, b);
        unrolled(2 * sums.bands(), [&](int index) {
          const int band = index / 2;
          const int half = index % 2;
          ptx::multiply_in_warp<In>(sums_from(band, pair * 16 + half * 8), a[band], b + 2 * half);
        });
      });
    });
  }

  void start_in_warpgroups() const {
    const TileLayout& layout = sums.layout;
    const int steps = right.extent.x / step;
    std::uint32_t a[has_held_left ? most_held / 2 : 1];
    if constexpr (has_held_left) {
      unrolled(steps * sums.bands(), [&](int index) {
        left.read(index % sums.bands(), index / sums.bands() * step, a + 4 * index);
      });
      ptx::begin_batch_of_products(a, 4 * steps * sums.bands());
    }
    ptx::begin_batch_of_products(sums.values, sums.size());
    unrolled(steps * sums.bands(), [&](int index) {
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

/// Room in shared memory for a few slices of both operands, which are used in turn.
template <class Sum, class In>
class Ring {
 public:
  static constexpr int slice_depth = Swizzled<In>::block;

  Ring(const Held<Sum>& sums, bool left_along_depth, bool right_along_depth, int stages)
      : sums_(sums),
        left_{0, {slice_depth, sums.extent.y}, left_along_depth},
        right_{0, {slice_depth, sums.extent.x}, right_along_depth},
        stages_(stages),
        start_(ptx::shared_address(
            shared_elements<char>(stages * slice_bytes(), Area::slices, swizzle_alignment))) {}

  int slice_bytes() const { return left_.bytes() + right_.bytes(); }
  int next(int stage) const { return stage + 1 == stages_ ? 0 : stage + 1; }

  /// At least one, since ptxas would wait for each product if the last wait could follow none.
  static int slices_in(int depth) { return (std::max(depth, 1) - 1) / slice_depth + 1; }

  SliceProduct<Sum, In, Swizzled<In>> operator[](int stage) const {
    const int address = start_ + stage * slice_bytes();
    return {sums_, left_.at(address), right_.at(address + left_.bytes())};
  }

 private:
  Held<Sum> sums_;
  Swizzled<In> left_, right_;
  int stages_, start_;
};

template <class Sum, class In>
void multiply_in_tensor_cores(const Held<Sum>& sums, const Operand<In>& left,
                              const Operand<In>& right, int depth, const Steps& steps) {
  const Ring<Sum, In> ring(sums, left.runs_along_x(), right.runs_along_x(), steps.stages);
  // A warpgroup is still reading the slice before, which so has no room for a copy yet.
  const bool is_by_warpgroups = ring[0].is_by_warpgroups();
  const int left_running = is_by_warpgroups && steps.stages > 2 ? 1 : 0;
  const int ahead = steps.stages - 1 - left_running;
  const int slices = ring.slices_in(depth);
  const auto fetch = [&](int slice, int stage) {
    if (slice < slices) {
      const Index2D start{slice * ring.slice_depth, 0};
      ring[stage].left.fetch(sums.layout, left.moved(start));
      ring[stage].right.fetch(sums.layout, right.moved(start));
    }
    ptx::end_batch_of_copies();
  };

  group::barrier();  // An earlier product may still be using the ring.
  KILN_DETAIL_ROLLED
  for (int slice = 0; slice < ahead; ++slice) fetch(slice, slice);
  int read = 0;
  int written = ahead;
  KILN_DETAIL_ROLLED
  for (int slice = 0; slice < slices; ++slice) {
    ptx::wait_for_copies(ahead - 1);
    group::barrier();
    // Whichever runs in the background starts first.
    if (!is_by_warpgroups) fetch(slice + ahead, written);
    ring[read].start();
    if (is_by_warpgroups) fetch(slice + ahead, written);
    ring[read].finish(left_running);
    read = ring.next(read);
    written = ring.next(written);
  }
  ring[0].finish();
}

}  // namespace kiln::detail::matrix
