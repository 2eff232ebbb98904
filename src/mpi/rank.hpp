// What one process keeps while kiln::mpi::run is under way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>

#include "kiln/accelerator.hpp"
#include "mpi/communicator.hpp"
#include "mpi/roll_call.hpp"

namespace kiln::mpi::detail {

class SplitMemory;

class Rank {
 public:
  Rank(std::shared_ptr<Communicator> communicator, Accelerator gpu, bool is_cuda_aware);

  /// Waits for the device and the other ranks, and closes the communicator.
  void leave();

  const Communicator& communicator() const { return *communicator_; }
  int number() const { return communicator_->rank(); }
  int count() const { return communicator_->size(); }
  Accelerator& gpu() { return gpu_; }
  bool is_cuda_aware() const { return is_cuda_aware_; }

  /// Does `work` once it is sure that all the ranks will.
  auto together(std::string_view description, std::string_view particulars, auto work) {
    return beside_neighbours(description, particulars, [&](RollCall& roll_call) {
      roll_call.finish();
      communicator_->barrier();  // A rank that found a difference never comes.
      return work();
    });
  }

  /// For work that need not wait for distant ranks. It finishes the roll call before it waits for
  /// any. Others then count on it to go on to its end, so an exception ends them all.
  auto beside_neighbours(std::string_view description, std::string_view particulars, auto work) {
    check_open();
    RollCall roll_call(*communicator_, description, particulars);
    try {
      return work(roll_call);
    } catch (...) {
      communicator_->abort_with_exception();
    }
  }

  /// Where MPI can reach the bytes, or null if it needs a copy.
  std::byte* address_of(View<std::byte> bytes) const;
  /// Pinned memory for such copies, which the next call gives out again.
  std::span<std::byte> staging(std::int64_t bytes);

  /// Split buffers are numbered from 1, and their numbers are the same on every rank.
  int latest_buffer_number = 0;
  /// The live split buffers, by the handles of their whole views.
  std::map<std::uint64_t, SplitMemory*> buffers;

 private:
  void check_open() const;

  std::shared_ptr<Communicator> communicator_;
  Accelerator gpu_;
  bool is_cuda_aware_;
  PinnedArray<std::byte> staging_;
};

}  // namespace kiln::mpi::detail
