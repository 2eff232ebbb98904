#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/debug/kernel_thread.hpp"
#include "backends/debug/shared_memory.hpp"
#include "backends/debug/strand.hpp"

namespace kiln::debug {

/// A place where a thread waits for others, and what it brings there.
struct Meeting {
  enum class Kind : std::uint8_t { barrier, ballot, shuffle };

  Kind kind;
  const void* place;        ///< Where the intrinsic returns to.
  std::uint32_t value = 0;  ///< A vote, or the word to shuffle.
  std::int64_t source = 0;  ///< The lane that a shuffle reads, which the warp need not have.
};

struct ThreadFailure {
  runtime::Extent thread;  ///< In the whole launch.
  std::string cause;
};

/// Runs one group on the calling thread. Its threads take turns on strands, in order, each until it
/// has to wait or ends.
class Group {
 public:
  struct Host {
    std::function<std::shared_ptr<Strand>()> make_strand;
    /// Runs a thread's work, on its strand.
    std::function<void(const std::function<void()>&)> run;
  };

  Group(KernelEntry entry, const runtime::Launch& launch, int rank, int warp_size,
        const runtime::Extent& index, const Host& host);

  /// Runs every thread to its end, and returns the first failure.
  std::optional<ThreadFailure> run();

  /// The group of the kernel's thread that calls. Any other caller gets an error.
  static Group& current();

  // For the thread whose turn it is.
  const runtime::Launch& launch() const { return launch_; }
  const runtime::Extent& index() const { return index_; }
  runtime::Extent thread_index() const { return index_of(*running_); }
  int warp_size() const { return warp_size_; }
  int lane() const { return number_of(*running_) % warp_size_; }
  SharedMemory& shared() { return shared_; }

  /// Waits for the others, and returns the count of votes, the ballot or the shuffled word.
  std::uint64_t meet(const Meeting& meeting);

 private:
  struct Thread {
    std::shared_ptr<Strand> strand;
    std::optional<Meeting> waits_at;  ///< Between turns, empty only if the thread has ended.
    std::uint64_t answer = 0;
  };
  using Threads = std::span<Thread>;

  int number_of(const Thread& thread) const { return static_cast<int>(&thread - threads_.data()); }
  runtime::Extent index_of(const Thread& thread) const;
  runtime::Extent global_index_of(const Thread& thread) const;

  void start(Thread& thread);
  void resume(Threads threads);
  void end_turn(Thread& thread);
  void run_to_barrier(Threads warp);
  const Meeting* common_meeting(Threads threads);
  void fail(const Thread& thread, std::string cause);
  void abandon();

  const Host& host_;
  KernelEntry entry_;
  const runtime::Launch& launch_;
  int rank_;
  int warp_size_;
  runtime::Extent index_;
  SharedMemory shared_;
  std::vector<Thread> threads_;
  Thread* running_ = nullptr;
  bool is_abandoned_ = false;
  std::optional<ThreadFailure> failure_;
};

}  // namespace kiln::debug
