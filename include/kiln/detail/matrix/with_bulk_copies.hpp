// A product by warpgroups, whose slices the copy engine fetches. One thread asks for them, so the
// others have only the products to start.
#pragma once

#include "kiln/detail/matrix/in_tensor_cores.hpp"

namespace kiln::detail::matrix {

/// An operand that a tensor map describes. The map's boxes have as many lines as a slice of it.
struct MappedOperand {
  const ptx::TensorMap* map;
  Index3D corner;  ///< The depth, the breadth and the plane.
  bool along_depth;

  template <class In>
  void fetch(const Swizzled<In>& slice, int depth, ptx::ArrivalBarrier arrivals) const {
    const Index2D start{corner.x + depth, corner.y};
    const Index2D in_lines = along_depth ? start : swapped(start);
    unrolled(slice.blocks(), [&](int block) {
      ptx::copy_box(slice.address + block * slice.lines() * block_bytes, map,
                    {in_lines.x + block * slice.block, in_lines.y, corner.z}, arrivals);
    });
  }
};

/// It reads whole slices, so `depth` is a multiple of them or reaches the operands' ends. A kernel
/// calls it once.
template <class In, class Sum>
void multiply_with_bulk_copies(const Held<Sum>& sums, const MappedOperand& left,
                               const MappedOperand& right, int depth, const Steps& steps) {
  const Ring<Sum, In> ring(sums, left.along_depth, right.along_depth, steps.stages);
  const int first_barrier =
      ptx::shared_address(shared_elements<std::uint64_t>(steps.stages, Area::own));
  const auto arrivals = [&](int stage) {
    return ptx::ArrivalBarrier{first_barrier + stage * ptx::ArrivalBarrier::bytes};
  };
  const int slices = ring.slices_in(depth);
  const auto fetch = [&](int slice, int stage) {
    if (slice >= slices) return;
    arrivals(stage).arrive_and_expect(ring.slice_bytes());
    left.fetch(ring[stage].left, slice * ring.slice_depth, arrivals(stage));
    right.fetch(ring[stage].right, slice * ring.slice_depth, arrivals(stage));
  };

  const bool asks = sums.layout.thread() == 0;
  if (asks) {
    unrolled(steps.stages, [&](int stage) { arrivals(stage).create(1); });
    ptx::publish_to_warpgroups();
    ptx::acquire(left.map);
    ptx::acquire(right.map);
    unrolled(steps.stages - 1, [&](int slice) { fetch(slice, slice); });
  }
  group::barrier();

  int read = 0;
  int written = steps.stages - 1;
  int phase = 0;
  KILN_DETAIL_ROLLED
  for (int slice = 0; slice < slices; ++slice) {
    arrivals(read).wait(phase);
    ring[read].start();
    ring[read].finish(1);
    group::barrier();  // All are done with the slice before.
    if (asks) fetch(slice + steps.stages - 1, written);
    written = read;
    read = ring.next(read);
    phase ^= read == 0 ? 1 : 0;
  }
  ring[0].finish();
}

}  // namespace kiln::detail::matrix
