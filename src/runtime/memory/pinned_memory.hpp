// Pinned memory: the user's, and kiln's own for copies from and to memory that is not pinned.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/backend.hpp"
#include "runtime/open_engine.hpp"

namespace kiln::runtime {

struct PinnedAllocation {
  std::shared_ptr<const OpenEngine> device;
  std::unique_ptr<PinnedMemory> memory;
  std::size_t bytes;
};

std::shared_ptr<const PinnedAllocation> allocate_pinned(std::shared_ptr<const OpenEngine> device,
                                                        std::size_t bytes);

/// The allocation of any accelerator that holds `address`, or null.
std::shared_ptr<const PinnedAllocation> find_pinned(const void* address);

/// Keeps blocks for use again, since pinning one costs far more than filling it.
class StagingPool {
 public:
  explicit StagingPool(Engine& engine) : engine_(engine) {}

  /// The block comes back with its last share, which must go before the pool does.
  std::shared_ptr<std::byte> take(std::size_t bytes);

 private:
  std::unique_ptr<PinnedMemory> take_spare(std::size_t size);
  void keep(std::unique_ptr<PinnedMemory> block, std::size_t size);

  Engine& engine_;
  std::mutex mutex_;
  std::multimap<std::size_t, std::unique_ptr<PinnedMemory>> spares_;
  std::size_t spare_bytes_ = 0;
};

}  // namespace kiln::runtime
