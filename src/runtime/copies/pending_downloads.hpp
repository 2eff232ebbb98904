// Copies to the host that have been queued and have not arrived. A later copy out of the same range
// must see their bytes, though most devices read the host's side when they are given the copy.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/streams/timeline.hpp"

namespace kiln::runtime {

struct Download {
  std::span<const std::byte> to;
  /// Whether its bytes arrive only when the host passes its point, and not in the device's order.
  bool is_staged = false;
  /// The same bytes on the device, if they were worth keeping, so that an upload need not wait.
  std::shared_ptr<Memory> twin{};

  std::weak_ptr<Timeline> timeline{};
  std::shared_ptr<const Marker> marker{};
  Timeline::Number point = 0;

  /// Blocks until it has arrived. A kernel's fault is left to the stream's next wait.
  void wait() const;
};

using Downloads = std::vector<std::shared_ptr<const Download>>;

/// Those of one accelerator. It is safe to use from any thread.
class PendingDownloads {
 public:
  /// It is pending until its point has been passed, which must drop its last share.
  void add(const std::shared_ptr<const Download>& download);
  /// Those that overlap `range`, in the order in which they were queued.
  Downloads into(std::span<const std::byte> range);

 private:
  struct Entry {
    std::span<const std::byte> to;
    std::weak_ptr<const Download> download;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

/// The bytes that are in both. It is empty if none are.
std::span<const std::byte> overlap_of(std::span<const std::byte> a, std::span<const std::byte> b);

}  // namespace kiln::runtime
