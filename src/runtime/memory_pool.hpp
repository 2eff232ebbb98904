// Keeps the memory of freed buffers for later ones, since a driver takes far longer to allocate
// than a small kernel takes to run.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "kiln/error.hpp"
#include "runtime/backend.hpp"

namespace kiln::runtime {

/// How far a stream has got, in turns at its queue. It goes once all the stream's work is done.
struct Progress {
  std::atomic<std::uint64_t> given = 0;
  std::atomic<std::uint64_t> done = 0;  ///< As far as the host has seen.
};

/// A stream's work up to one of its turns.
struct Turn {
  std::weak_ptr<const Progress> stream;
  std::uint64_t number = 0;

  bool is_done() const;
};

/// The pool of one accelerator. It is safe to use from any thread, and never waits for work.
class MemoryPool {
 public:
  struct Piece {
    std::unique_ptr<Memory> memory;
    std::size_t bytes = 0;
    std::uint64_t generation = 0;  ///< How often the pool had been trimmed when it was made.
    bool is_new = true;
    std::vector<Turn> users{};  ///< Work that may still use it for an earlier buffer.
  };

  MemoryPool(Engine& engine, const DeviceProperties& device);
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  /// At least `bytes`, which no work is still using but perhaps that of `stream`.
  Piece take(std::size_t bytes, const Progress& stream);
  /// Every piece comes back, to be kept or freed.
  void give_back(Piece piece, bool may_keep);

  std::size_t spare_bytes() const;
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
  /// Accelerators share a device's memory, and several kinds of them the host's.
  static void empty_all();

  std::size_t rounded(std::size_t bytes) const;
  Piece take_spare(std::size_t bytes, const Progress& stream);
  Piece make_piece(std::size_t bytes);
  /// Frees the oldest spares until they are within the pool's bounds, given `coming` more bytes.
  void shed(std::size_t coming);

  Engine& engine_;
  const std::size_t most_spare_bytes_;
  /// A packer's limits are on whole objects, and other code can see how large those are.
  const bool keeps_sizes_exact_;

  mutable std::mutex mutex_;
  std::deque<Piece> spares_;  ///< The oldest first.
  std::size_t spare_bytes_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t peak_used_bytes_ = 0;
  std::atomic<std::uint64_t> generation_ = 0;
};

}  // namespace kiln::runtime
