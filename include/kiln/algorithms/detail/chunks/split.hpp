#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/algorithms/detail/job.hpp"
#include "kiln/kernel/grid.hpp"

namespace kiln::detail::chunks {

/// Elements cut into chunks, each for a group of one thread. A launch over an extent would not do:
/// a device may run neighbouring indices on one core.
class Split {
 public:
  Split(std::int64_t elements, const ChunksTuning& tuning, std::int64_t longest = 1 << 30)
      : elements_(elements), length_(count_of_parts(elements, tuning.chunks)) {
    length_ = std::min(count_of_parts(length_, tuning.unit) * tuning.unit, longest);
  }

  std::int64_t length() const { return length_; }
  std::int64_t count() const { return count_of_parts(elements_, length_); }
  Groups groups() const { return {count()}; }

  /// In a kernel: the thread's chunk, the first of its elements, how many it has, and which.
  static std::int64_t own() { return grid::index().x; }
  std::int64_t own_first() const { return own() * length_; }
  std::int32_t own_size() const {
    return static_cast<std::int32_t>(std::min(length_, elements_ - own_first()));
  }
  template <class T>
  View<T> own_part(View<T> all) const {
    return all.subview(own_first(), own_size());
  }

 private:
  std::int64_t elements_;
  std::int64_t length_;
};

}  // namespace kiln::detail::chunks
