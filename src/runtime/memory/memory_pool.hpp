// Keeps the memory of freed buffers for later ones, since a driver takes far longer to allocate
// than a small kernel takes to run.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "kiln/error.hpp"
#include "runtime/backend.hpp"
#include "runtime/ordering/progress.hpp"

namespace kiln::runtime {

/// The pool of one accelerator. It is safe to use from any thread, and never waits for work.
///
/// Other code in the process may need the memory and cannot ask for it back, so the spares have a
/// cap. That rises when the program asks again for a size that the cap cost it, and falls when
/// spares lie idle.
class MemoryPool {
 public:
  using Clock = std::chrono::steady_clock;

  struct Piece {
    std::unique_ptr<Memory> memory;
    std::size_t bytes = 0;
    std::uint64_t generation = 0;  ///< How often the pool had been trimmed when it was made.
    bool is_new = true;
    std::vector<Submission> users{};  ///< Work that may still use it for an earlier buffer.
    Clock::time_point freed_at{};
  };

  /// A spare is idle after `patience`.
  MemoryPool(Engine& engine, const DeviceProperties& device,
             Clock::duration patience = std::chrono::seconds(5));
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  /// At least `bytes`, which no work is still using but perhaps that of `stream`.
  Piece take(std::size_t bytes, const Progress& stream);
  /// Every piece comes back, to be kept or freed.
  void give_back(Piece piece, bool may_keep);

  std::size_t spare_bytes() const;
  /// Frees the oldest spares until they are within the pool's bounds, given `coming` more bytes.
  void shed(std::size_t coming = 0);
  /// Frees the spare pieces now, and those that are in use when they come back.
  void trim();

  /// Calls `allocate`, and if there is no room, again with the spares of every pool freed.
  static auto making_room(auto allocate) {
    try {
      return allocate();
    } catch (const OutOfMemory&) {
      empty_all();
      return allocate();
    }
  }

 private:
  using Streams = std::vector<std::shared_ptr<const Progress>>;

  /// Accelerators share a device's memory, and several kinds of them the host's.
  static void empty_all();

  std::size_t rounded(std::size_t bytes) const;
  bool fits(std::size_t bytes, std::size_t piece_bytes) const;
  /// If it finds none, `awaited` has the streams whose work stands in the way.
  Piece take_spare(std::size_t bytes, const Progress& stream, Streams& awaited);
  Piece make_piece(std::size_t bytes);
  void raise_cap_if_missed(std::size_t bytes);

  // These expect the lock.
  void count_as_used(const Piece& piece);
  void note_turned_away(std::size_t bytes);
  Piece take_excess(std::size_t coming);

  Engine& engine_;
  const std::size_t usual_cap_;  ///< Zero if nothing is ever kept.
  const Clock::duration patience_;
  /// A packer's limits are on whole objects, and other code can see how large those are.
  const bool keeps_sizes_exact_;

  mutable std::mutex mutex_;
  std::deque<Piece> spares_;  ///< The oldest first.
  std::uint64_t cap_ = usual_cap_;
  std::vector<std::size_t> turned_away_;  ///< The sizes of the latest pieces that the cap cost.
  std::size_t spare_bytes_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t peak_used_bytes_ = 0;
  std::atomic<std::uint64_t> generation_ = 0;
};

}  // namespace kiln::runtime
