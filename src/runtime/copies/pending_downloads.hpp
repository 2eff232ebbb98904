// Copies to the host that have been queued and have not arrived. A later copy out of the same range
// must see their bytes, though most devices read the host's side when they are given the copy.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/ordering/timeline.hpp"

namespace kiln::runtime {

struct OpenDevice;

struct Download {
  std::span<const std::byte> to;
  /// Whether its bytes arrive only when the host passes its point, and not in the device's order.
  bool is_staged = false;
  /// The same bytes on the device, if they were worth keeping, so that an upload need not wait.
  std::shared_ptr<Memory> twin{};

  std::weak_ptr<Timeline> timeline{};
  std::shared_ptr<const Marker> marker{};
  Timeline::Number point = 0;

  /// If so, staged bytes never arrive. Its task was dropped where it could not wait.
  std::atomic<bool> is_cancelled = false;

  /// Blocks until it has arrived. A kernel's fault is left to the stream's next wait.
  void wait() const;
};

struct PendingDownload {
  std::shared_ptr<OpenDevice> device;  ///< First, since it keeps the marker's engine.
  std::shared_ptr<const Download> download;

  const Download* operator->() const { return download.get(); }
};

using Downloads = std::vector<PendingDownload>;

/// It is pending until its point has been passed, which must drop its last share.
void add_download(const PendingDownload& download);
/// Those of any accelerator that overlap `range`, in the order in which they were queued.
Downloads downloads_into(std::span<const std::byte> range);

/// The bytes that are in both. It is empty if none are.
std::span<const std::byte> overlap_of(std::span<const std::byte> a, std::span<const std::byte> b);

}  // namespace kiln::runtime
