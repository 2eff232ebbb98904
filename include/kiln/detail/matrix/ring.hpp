// A long product on tensor cores goes a slice of the depth at a time, while the next few are
// copied.
#pragma once

#include <algorithm>

#include "kiln/detail/matrix/in_tensor_cores.hpp"

namespace kiln::detail::matrix {

/// Room in shared memory for a few slices of both operands. Its stages are used in turn.
template <class Sum, class In>
class Ring {
 public:
  static constexpr int slice_depth = Swizzled<In>::block;

  Ring(const Held<Sum>& sums, bool left_along_depth, bool right_along_depth, int stages)
      : sums_(sums),
        left_{0, {slice_depth, sums.extent.y}, left_along_depth},
        right_{0, {slice_depth, sums.extent.x}, right_along_depth},
        stages_(stages),
        memory_(shared_elements<char>(stages * slice_bytes(), Area::slices, swizzle_alignment)),
        start_(ptx::shared_address(memory_)) {}

  const TileLayout& layout() const { return sums_.layout; }
  int stages() const { return stages_; }
  int slice_bytes() const { return left_.bytes() + right_.bytes(); }
  int next(int stage) const { return stage + 1 == stages_ ? 0 : stage + 1; }
  char* memory_of(int stage) const { return memory_ + stage * slice_bytes(); }

  /// At least one, since ptxas would wait for each product if the last wait could follow none.
  static int slices_in(int depth) { return (std::max(depth, 1) - 1) / slice_depth + 1; }

  SliceProduct<Sum, In, Swizzled<In>> operator[](int stage) const {
    const int address = start_ + stage * slice_bytes();
    return {sums_, left_.at(address), right_.at(address + left_.bytes())};
  }

 private:
  Held<Sum> sums_;
  Swizzled<In> left_, right_;
  int stages_;
  char* memory_;
  int start_;
};

/// A product whose slices all threads copy together.
template <class Sum, class In>
struct CopiedProduct {
  Ring<Sum, In> ring;
  Operand<In> left, right;
  int depth;

  void run() const {
    ptx::go_on_together(ring.layout().threads());  // An earlier product may have been in the ring.
    ring[0].is_by_warpgroups() ? by_warpgroups() : by_warps();
  }

 private:
  int slices() const { return ring.slices_in(depth); }

  void fetch(int slice, int stage) const {
    if (slice < slices()) {
      const Index2D start{slice * ring.slice_depth, 0};
      ring[stage].left.fetch(ring.layout(), left.moved(start));
      ring[stage].right.fetch(ring.layout(), right.moved(start));
    }
    ptx::end_batch_of_copies();
  }

  void fetch_whole(int slice, int stage) const {
    const Index2D start{slice * ring.slice_depth, 0};
    ring[stage].left.fetch_whole(ring.layout(), left.moved(start));
    ring[stage].right.fetch_whole(ring.layout(), right.moved(start));
    ptx::end_batch_of_copies();
  }

  /// How many slices are whole in both operands. It need not find them all.
  int whole_slices() const {
    const int count = depth / ring.slice_depth;
    const auto is_whole = [&](int slice) {
      const Index2D start{slice * ring.slice_depth, 0};
      return ring[0].left.is_whole(left.moved(start)) && ring[0].right.is_whole(right.moved(start));
    };
    return is_whole(0) && is_whole(count - 1) ? count : 0;
  }

  void fetch_first(int count) const {
    KILN_DETAIL_ROLLED
    for (int slice = 0; slice < count; ++slice) fetch(slice, slice);
  }

  /// Calls `body` for each slice, with a function that fetches the one `ahead` of it to a stage.
  /// The first loop has no branches, so its copies can go between the tensor cores' instructions.
  void for_each_slice(int ahead, const auto& body) const {
    int slice = ahead;
    const int whole = whole_slices();
    const auto up_to = [&](int end, const auto& fetch_to) {
      KILN_DETAIL_ROLLED
      do body(fetch_to);
      while (++slice < end);
      ring[0].finish();
    };
    if (slice < whole) up_to(whole, [&](int stage) { fetch_whole(slice, stage); });
    up_to(slices() + ahead, [&](int stage) { fetch(slice, stage); });
  }

  static void wait_for_slice(int later_slices) {
    ptx::wait_for_copies(later_slices);
    group::barrier();
  }

  void by_warpgroups() const {
    // They are still reading the slice before, which so has no room for a copy yet.
    const int left_running = ring.stages() > 2 ? 1 : 0;
    const int ahead = ring.stages() - 1 - left_running;
    fetch_first(ahead);
    int read = 0;
    int written = ahead;
    for_each_slice(ahead, [&](const auto& fetch_to) {
      wait_for_slice(ahead - 1);
      ring[read].start();
      fetch_to(written);
      ring[read].finish(left_running);
      read = ring.next(read);
      written = ring.next(written);
    });
  }

  /// A warp reads each step's fragments while it multiplies those of the step before. So it has a
  /// slice's last step still to do after the barrier, and that hides the reading of the next.
  void by_warps() const {
    fetch_first(ring.stages());
    wait_for_slice(ring.stages() - 1);
    Fragments<In> even, odd;
    ring[0].read(0, even);
    int stage = 0;
    for_each_slice(ring.stages(), [&](const auto& fetch_to) {
      const auto product = ring[stage];
      unrolled(product.steps() / 2, [&](int pair) {
        product.read(2 * pair + 1, odd);
        product.multiply(even);
        if (2 * pair + 2 == product.steps()) return;
        product.read(2 * pair + 2, even);
        product.multiply(odd);
      });
      wait_for_slice(ring.stages() - 2);
      ring[ring.next(stage)].read(0, even);
      fetch_to(stage);
      product.multiply(odd);
      stage = ring.next(stage);
    });
  }
};

template <class Sum, class In>
void multiply_in_tensor_cores(const Held<Sum>& sums, const Operand<In>& left,
                              const Operand<In>& right, int depth, const Steps& steps) {
  const Ring<Sum, In> ring(sums, left.runs_along_x(), right.runs_along_x(), steps.stages);
  CopiedProduct<Sum, In>{ring, left, right, depth}.run();
}

}  // namespace kiln::detail::matrix
