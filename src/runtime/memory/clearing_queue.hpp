#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "runtime/backend.hpp"

namespace kiln::runtime {

/// Zeroes new buffers on a queue of its own. A stream then waits only for the zeroing, and not for
/// the other work of the stream that allocated the buffer.
class ClearingQueue {
 public:
  explicit ClearingQueue(Engine& engine) : engine_(engine) {}

  void clear(Memory& memory, std::size_t bytes);

  /// Has `queue` wait for the clearing so far. `seen` is its count of what it has waited for.
  void catch_up(Queue& queue, std::uint64_t& seen);

 private:
  Engine& engine_;
  std::mutex mutex_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Marker> latest_;
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace kiln::runtime
