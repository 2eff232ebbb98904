// A panel's copy in shared memory, which arrives in the background.
#pragma once

#include "kiln/detail/matrix/swizzled.hpp"

namespace kiln::detail::matrix {

/// Where tensor cores could not use such a copy, it does nothing.
template <class In>
class EarlyCopy {
 public:
  static bool exists() { return NarrowFloat<In> && unit_of_device() >= MatrixUnit::warps; }

  EarlyCopy(const Operand<In>& window, Index2D extent) : copy_{0, extent, window.runs_along_x()} {
    if (!exists()) return;
    copy_.address =
        ptx::shared_address(shared_elements<char>(copy_.bytes(), Area::own, swizzle_alignment));
    arrivals_.address = ptx::shared_address(shared_elements<std::uint64_t>(1, Area::own));
    if (group::linear_index() == 0) arrivals_.create(static_cast<int>(group::size().size()));
    start(window);
  }

  EarlyCopy(const EarlyCopy&) = delete;
  EarlyCopy& operator=(const EarlyCopy&) = delete;

  ~EarlyCopy() {
    if (!exists()) return;
    arrivals_.wait(phase_);
    group::barrier();
    if (group::linear_index() == 0) arrivals_.destroy();
  }

  void replace(const Operand<In>& window) {
    if (!exists()) return;
    arrivals_.wait(phase_);
    phase_ ^= 1;
    start(window);
  }

  const Swizzled<In>& wait() const {
    arrivals_.wait(phase_);
    return copy_;
  }

 private:
  void start(const Operand<In>& window) const {
    const TileLayout layout(unit_of_device());
    ptx::go_on_together(layout.threads());  // All are done with the copy before.
    copy_.fetch(layout, window);
    arrivals_.arrive();
  }

  Swizzled<In> copy_;
  ptx::ArrivalBarrier arrivals_;
  int phase_ = 0;
};

}  // namespace kiln::detail::matrix
