#pragma once

#include <cstddef>
#include <mutex>
#include <set>
#include <variant>
#include <vector>

#include "backends/cuda/api.hpp"

namespace kiln::cuda {

class PrimaryContext;

/// Frees memory when the GPU is idle. A free needs all work to be done, and to wait for that would
/// stall the host and end the overlap of streams.
class Reclaimer {
 public:
  /// Device memory, or pinned host memory.
  using Block = std::variant<Address, void*>;

  explicit Reclaimer(const PrimaryContext& context) : context_(context) {}
  Reclaimer(const Reclaimer&) = delete;
  Reclaimer& operator=(const Reclaimer&) = delete;
  ~Reclaimer() { free_all(); }

  const PrimaryContext& context() const { return context_; }

  /// The GPU counts as idle when the streams that are watched are.
  void watch(StreamHandle stream);
  void forget(StreamHandle stream);

  /// Waits only if too much would be left unfreed.
  void release(Block block, std::size_t bytes);
  void free_if_idle();
  /// Waits for the GPU, and returns whether there was anything to free.
  bool free_now();

 private:
  bool is_idle() const;
  bool free_all();

  const PrimaryContext& context_;
  std::mutex mutex_;
  std::multiset<StreamHandle> streams_;
  std::vector<Block> released_;
  std::size_t released_bytes_ = 0;
};

}  // namespace kiln::cuda
