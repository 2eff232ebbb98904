// One rank's part of a split buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kiln/mpi/detail/split_handle.hpp"
#include "mpi/exchange.hpp"
#include "mpi/partition.hpp"
#include "mpi/rank.hpp"

namespace kiln::mpi::detail {

inline std::int64_t& last_axis(Shape& extent) { return extent.axes[extent.rank - 1]; }
inline std::int64_t last_axis(const Shape& extent) { return extent.axes[extent.rank - 1]; }

class SplitMemory {
 public:
  /// All the ranks make one together.
  SplitMemory(std::shared_ptr<Rank> rank, const Shape& extent, std::size_t element_size,
              const Split& split);
  SplitMemory(const SplitMemory&) = delete;
  SplitMemory& operator=(const SplitMemory&) = delete;
  ~SplitMemory();

  Rank& rank() const { return *rank_; }
  /// "split buffer 3", which is the same on every rank.
  const std::string& name() const { return name_; }
  const Shape& extent() const { return extent_; }
  const Partition& partition() const { return partition_; }
  std::int64_t halo() const { return halo_; }
  std::int64_t element_size() const { return element_size_; }
  std::int64_t slice_bytes() const { return slice_bytes_; }

  Share own() const { return partition_.share(rank_->number()); }
  Share held() const { return partition_.share_with_halos(rank_->number(), halo_); }
  /// Of slices that it holds.
  View<std::byte> bytes_of(Share slices);

  /// The handle of its whole view, and the origin in this rank's memory of a view that has it. That
  /// may lie outside the memory.
  std::uint64_t whole_handle() const;
  ViewOrigin localized(ViewOrigin origin) const;

  void note_write() { is_written_ = true; }
  void expose() { is_exposed_ = true; }

  /// Adds the messages that bring its halos, and those that copy its slices, up to date.
  void add_halo_messages(std::vector<Message>& messages);

 private:
  void plan_halos();

  const std::shared_ptr<Rank> rank_;
  const Shape extent_;
  const Partition partition_;
  const std::int64_t halo_;
  const std::int64_t element_size_;
  const std::int64_t slice_bytes_;
  std::string name_;
  Buffer<std::byte> bytes_;
  std::vector<Message> halo_messages_;

  // Only the sender knows these, so the ranks need not agree on who has written.
  bool is_written_ = false;  ///< Since the last exchange.
  bool is_exposed_ = false;
};

}  // namespace kiln::mpi::detail
