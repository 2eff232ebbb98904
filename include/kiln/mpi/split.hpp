// A buffer is split along its last axis, into slices: the elements of one dimension, the rows of
// two, or the planes of three.
#pragma once

#include <cstdint>
#include <vector>

namespace kiln::mpi {

/// How to split a buffer. Every rank gives the same.
struct Split {
  /// How many slices a kernel may read on each side of its own.
  std::int64_t halo = 0;
  /// How many slices each rank owns, which may be none. Unless given, they differ by one at most.
  std::vector<std::int64_t> counts{};
};

/// The slices that one rank owns. Those of a later rank come later.
struct Share {
  std::int64_t first = 0;
  std::int64_t count = 0;

  bool operator==(const Share&) const = default;
};

}  // namespace kiln::mpi
