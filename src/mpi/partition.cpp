#include "mpi/partition.hpp"

#include <numeric>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::mpi::detail {
namespace {

std::string describe_sum(std::span<const std::int64_t> counts) {
  return join(counts, " + ", [](std::int64_t count) { return std::to_string(count); });
}

}  // namespace

Partition::Partition(std::int64_t length, int ranks, std::span<const std::int64_t> counts) {
  if (!counts.empty() && std::ssize(counts) != ranks) {
    throw InvalidArgument(format("a split has {} counts, and needs one for each of the {} ranks",
                                 counts.size(), ranks));
  }
  for (int rank = 0; rank < ranks; ++rank) {
    const std::int64_t even = length / ranks + (rank < length % ranks ? 1 : 0);
    const std::int64_t count = counts.empty() ? even : counts[rank];
    const std::int64_t left = length - starts_.back();
    if (count < 0 || count > left || (rank == ranks - 1 && count != left)) {
      throw InvalidArgument(
          format("a split's counts are {}. They must add up to the last axis, which is {}, and "
                 "none may be negative",
                 describe_sum(counts), length));
    }
    starts_.push_back(starts_.back() + count);
  }
}

Share Partition::share_with_halos(int rank, std::int64_t halo) const {
  const Share own = share(rank);
  if (own.count == 0) return own;
  return slices_between(own.first - std::min(halo, own.first),
                        end_of(own) + std::min(halo, length() - end_of(own)));
}

std::vector<std::int64_t> Partition::counts() const {
  std::vector<std::int64_t> counts(starts_.size() - 1);
  std::adjacent_difference(starts_.begin() + 1, starts_.end(), counts.begin());
  return counts;
}

std::string Partition::describe() const { return describe_sum(counts()); }

}  // namespace kiln::mpi::detail
