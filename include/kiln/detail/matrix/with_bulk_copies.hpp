// Products by warpgroups, whose slices the copy engine fetches. One thread asks for them, so the
// others have only the products to start.
#pragma once

#include <cstdint>

#include "kiln/detail/matrix/ring.hpp"

namespace kiln::detail::matrix {

/// How the copy engine reads an operand, whose x is the depth, y the breadth and z the batch.
template <class In>
class OperandMap {
 public:
  /// The lines of `volume` start at multiples of 16 bytes. `map` is in the device's memory.
  OperandMap(const View3D<const In>& volume, ptx::TensorMap* map)
      : volume_(volume), map_(map), along_depth_(Window{volume.slice_z(0), {}}.runs_along_x()) {}

  bool along_depth() const { return along_depth_; }

  /// A whole warp calls it. The map's boxes have as many lines as the slice.
  void write(const Swizzled<In>& slice, int lane) const {
    const View2D<const In> plane = volume_.slice_z(0);
    const View2D<const In> lines = along_depth_ ? plane : plane.transposed();
    const auto bytes = [](int stride) { return static_cast<std::uint64_t>(stride) * sizeof(In); };
    ptx::write_map(map_, slice.address, lane,
                   {first_element<const In>(ViewAccess::origin(volume_)),
                    sizeof(In),
                    {lines.extent().x, lines.extent().y, is_one_plane() ? 1 : volume_.extent().z},
                    bytes(lines.stride().y),
                    bytes(is_one_plane() ? lines.stride().y : volume_.stride().z),
                    slice.lines()});
  }

  void acquire() const { ptx::acquire(map_); }

  void fetch(const Swizzled<In>& slice, Index3D corner, ptx::ArrivalBarrier arrivals) const {
    const Index2D start = along_depth_ ? Index2D{corner.x, corner.y} : Index2D{corner.y, corner.x};
    unrolled(slice.blocks(), [&](int block) {
      ptx::copy_box(slice.address + block * slice.lines() * block_bytes, map_,
                    {start.x + block * slice.block, start.y, is_one_plane() ? 0 : corner.z},
                    arrivals);
    });
  }

 private:
  bool is_one_plane() const { return volume_.stride().z == 0; }

  View3D<const In> volume_;
  ptx::TensorMap* map_;
  bool along_depth_;
};

/// Makes one tile after another. The first slices of each arrive while the one before is finished.
template <class Sum, class In, class Shares>
class BulkProducts {
 public:
  /// `shares` gives a Share for each number below `count`. Whole slices are read, so its depth is a
  /// multiple of them, or reaches the operands' ends.
  BulkProducts(const Held<Sum>& sums, const OperandMap<In>& left, const OperandMap<In>& right,
               int stages, int count, const Shares& shares)
      : ring_(sums, left.along_depth(), right.along_depth(), stages),
        left_(left),
        right_(right),
        first_barrier_(ptx::shared_address(shared_elements<std::uint64_t>(stages, Area::own))),
        count_(count),
        shares_(shares),
        wanted_(shares(0)) {
    const TileLayout& layout = ring_.layout();
    ptx::go_on_together(layout.threads());  // An earlier product may have been in the ring.
    if (layout.warp == 0) left.write(ring_[0].left, layout.lane);
    if (layout.warp == 1) right.write(ring_[0].right, layout.lane);
    if (asks()) unrolled(stages, [&](int stage) { arrivals(stage).create(1); });
    free_stages();
    if (!asks()) return;
    left.acquire();
    right.acquire();
    KILN_DETAIL_ROLLED
    for (int stage = 2; stage < stages; ++stage) fetch_next();
  }

  /// Adds the next share to the sums. Returns memory for this warp alone, until `free_stages`: a
  /// part of the two stages that were read last.
  char* add(const Share& share) {
    const int slices = ring_.slices_in(share.depth);
    int last = 0;
    if (asks()) fetch_next();
    KILN_DETAIL_ROLLED
    for (int slice = 0; slice < slices; ++slice) {
      arrivals(read_).wait(phase_);
      ring_[read_].start();
      ring_[read_].finish(1);
      group::barrier();  // All are done with the slice before.
      if (asks() && slice + 1 < slices) fetch_next();
      last = read_;
      advance(read_, phase_);
    }
    ring_[0].finish();
    const int warp = ring_.layout().warp;
    const int before_last = (last == 0 ? ring_.stages() : last) - 1;
    if (asks()) wait_for_copies();
    return ring_.memory_of(warp % 2 == 0 ? last : before_last) +
           warp / 2 * (ring_.slice_bytes() / (ring_.layout().warps / 2));
  }

  /// Gives the stages back to the copy engine.
  void free_stages() const {
    ptx::publish_to_warpgroups();
    ptx::go_on_together(ring_.layout().threads());
  }

 private:
  bool asks() const { return ring_.layout().thread() == 0; }

  ptx::ArrivalBarrier arrivals(int stage) const {
    return {first_barrier_ + stage * ptx::ArrivalBarrier::bytes};
  }

  void advance(int& stage, int& phase) const {
    stage = ring_.next(stage);
    phase ^= stage == 0 ? 1 : 0;
  }

  void fetch_next() {
    if (fetched_ == count_) return;
    const ptx::ArrivalBarrier barrier = arrivals(written_);
    barrier.arrive_and_expect(ring_.slice_bytes());
    const auto [corner, batch, part, first_depth, depth] = wanted_;
    left_.fetch(ring_[written_].left, {first_depth, corner.y, batch}, barrier);
    right_.fetch(ring_[written_].right, {first_depth, corner.x, batch}, barrier);
    written_ = ring_.next(written_);
    wanted_.first_depth += ring_.slice_depth;
    wanted_.depth -= ring_.slice_depth;
    if (wanted_.depth <= 0 && ++fetched_ < count_) wanted_ = shares_(fetched_);
  }

  /// A fault may end the group next, which must not leave copies on their way to its memory.
  void wait_for_copies() const {
    KILN_DETAIL_ROLLED
    for (int stage = read_, phase = phase_; stage != written_; advance(stage, phase))
      arrivals(stage).wait(phase);
  }

  Ring<Sum, In> ring_;
  OperandMap<In> left_, right_;
  int first_barrier_;
  int count_;
  Shares shares_;
  int read_ = 0, phase_ = 0;
  // Only the thread that asks keeps these.
  int fetched_ = 0, written_ = 0;
  Share wanted_;  ///< What is left of the share that is being fetched.
};

}  // namespace kiln::detail::matrix
