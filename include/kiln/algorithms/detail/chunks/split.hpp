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
  Split(std::int64_t elements, const ChunksTuning& tuning)
      : elements_(elements),
        length_(std::clamp<std::int64_t>(count_of_parts(elements, tuning.most_chunks),
                                         tuning.shortest_chunk, INT32_MAX)) {}

  std::int64_t length() const { return length_; }
  std::int64_t count() const { return count_of_parts(elements_, length_); }
  Groups groups() const { return {count()}; }

  /// In a kernel: the thread's chunk, the first of its elements, and how many it has.
  static std::int64_t own() { return grid::index().x; }
  std::int64_t own_first() const { return own() * length_; }
  std::int32_t own_size() const {
    return static_cast<std::int32_t>(std::min(length_, elements_ - own_first()));
  }

 private:
  std::int64_t elements_;
  std::int64_t length_;
};

}  // namespace kiln::detail::chunks
