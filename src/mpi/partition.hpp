// Which rank owns which slices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kiln/mpi/split.hpp"

namespace kiln::mpi::detail {

inline std::int64_t end_of(Share share) { return share.first + share.count; }

/// From `first` up to `end`, or none.
inline Share slices_between(std::int64_t first, std::int64_t end) {
  return {first, std::max<std::int64_t>(end - first, 0)};
}

inline Share common_to(Share a, Share b) {
  return slices_between(std::max(a.first, b.first), std::min(end_of(a), end_of(b)));
}

class Partition {
 public:
  /// As even as can be, if there are no `counts`. Throws InvalidArgument if they do not fit.
  Partition(std::int64_t length, int ranks, std::span<const std::int64_t> counts = {});

  std::int64_t length() const { return starts_.back(); }
  Share share(int rank) const { return slices_between(starts_[rank], starts_[rank + 1]); }
  /// With up to `halo` more on each side, unless it is empty.
  Share share_with_halos(int rank, std::int64_t halo) const;

  std::vector<std::int64_t> counts() const;

  /// "4 + 0 + 3".
  std::string describe() const;

  bool operator==(const Partition&) const = default;

 private:
  std::vector<std::int64_t> starts_{0};  ///< Of each rank's share, and then the length.
};

}  // namespace kiln::mpi::detail
