#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/memory/memory_pool.hpp"

namespace kiln::runtime {

class Stream;

/// A piece of the pool while a buffer has it. The stream that took it may still have work on it for
/// an earlier buffer, so any other stream is held back until that is done.
class Lease {
 public:
  /// It must go before the stream's device does.
  Lease(Stream& home, std::size_t bytes);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  Memory& memory() const { return *piece_.memory; }

  /// Zeroes its first bytes, ahead of any later work on any stream. Nothing has used it yet.
  void clear(Stream& home, std::size_t bytes);
  /// Comes before work that uses it, with no stream locked.
  void admit(Stream& stream);
  /// Readies it for other code, whose work kiln cannot see. The pool will not get it back.
  void expose();

 private:
  /// Null if the memory is ready for any stream.
  std::unique_ptr<Marker> mark_readiness() const;

  MemoryPool& pool_;
  MemoryPool::Piece piece_;
  const bool streams_overlap_;
  const std::weak_ptr<Stream> home_;
  const std::shared_ptr<const Progress> home_progress_;
  std::uint64_t ready_after_ = 0;  ///< A sequence number of the home stream.

  std::mutex mutex_;
  bool is_exposed_ = false;
  std::vector<std::weak_ptr<const Progress>> guests_;
};

/// The memory behind a buffer, or behind a copy's temporary array.
struct Storage {
  std::shared_ptr<Memory> memory{};  ///< Null for no bytes.
  Lease* lease = nullptr;  ///< Null unless `memory` is from the pool, and then kept by it.
};

}  // namespace kiln::runtime
