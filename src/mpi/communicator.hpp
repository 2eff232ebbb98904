// kiln's own copy of MPI_COMM_WORLD, so that its messages never meet the program's. An error in MPI
// ends every rank, which is why no call's status is looked at.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace kiln::mpi::detail {

enum Tag : int { roll_call_tag, data_tag };

/// The most that one message holds. MPI counts in ints, and a staged message takes pinned memory.
inline constexpr std::int64_t piece_bytes = 16 << 20;

class Communicator {
 public:
  /// Starts MPI unless the program has. Throws InvalidArgument if MPI has ended.
  Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  /// All the ranks call it. It ends MPI if this started it.
  void close();
  bool is_open() const { return native_ != MPI_COMM_NULL; }

  MPI_Comm native() const { return native_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  int rank_on_node() const { return rank_on_node_; }

  /// Both abort all the ranks. The second gives the message of the exception that is being handled.
  [[noreturn]] void abort(std::string_view message) const;
  [[noreturn]] void abort_with_exception() const;

  void barrier() const;
  void broadcast(std::span<std::byte> bytes) const;  ///< From rank 0.
  std::vector<std::byte> gather_all(std::span<const std::byte> bytes) const;

  /// Replaces each count with its sum over all the ranks, or over the earlier ones.
  void add_up(std::span<std::uint64_t> counts) const;
  void add_up_earlier(std::span<std::uint64_t> counts) const;

  /// Gives each rank its element of `counts`, and returns those that they gave this one.
  std::vector<std::int64_t> all_to_all(std::span<const std::int64_t> counts) const;

 private:
  bool started_mpi_ = false;
  MPI_Comm native_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int rank_on_node_ = 0;
};

/// Whether MPI says that it takes CUDA's device pointers.
bool mpi_is_cuda_aware();

}  // namespace kiln::mpi::detail
