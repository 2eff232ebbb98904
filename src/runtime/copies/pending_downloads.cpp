#include "runtime/copies/pending_downloads.hpp"

#include <algorithm>
#include <functional>
#include <mutex>

#include "runtime/devices/open_device.hpp"
#include "runtime/tasks/blocking.hpp"

namespace kiln::runtime {
namespace {

struct Entry {
  std::span<const std::byte> to;
  std::weak_ptr<OpenDevice> device;
  std::weak_ptr<const Download> download;
};

struct DownloadTable {
  std::mutex mutex;
  std::vector<Entry> entries;
};

DownloadTable& table() {
  // Never destroyed, since the destructor of a user's global may still copy.
  static auto* const instance = new DownloadTable;
  return *instance;
}

}  // namespace

void Download::wait() const {
  if (!marker->is_reached()) {
    require_blocking({"A copy with a range that an unfinished download is still to fill",
                      "that download's task first"});
    marker->wait();
  }
  if (const auto passing = timeline.lock()) passing->pass(point);
}

void add_download(const PendingDownload& download) {
  const std::lock_guard lock(table().mutex);
  std::erase_if(table().entries, [](const Entry& entry) { return entry.download.expired(); });
  table().entries.push_back({download->to, download.device, download.download});
}

Downloads downloads_into(std::span<const std::byte> range) {
  Downloads found;
  {
    const std::lock_guard lock(table().mutex);
    for (const Entry& entry : table().entries) {
      if (overlap_of(entry.to, range).empty()) continue;
      if (auto device = entry.device.lock())
        found.push_back({std::move(device), entry.download.lock()});
    }
  }
  std::erase_if(found, [](const PendingDownload& download) {
    if (!download.download || download->is_cancelled || download.device->forks != fork_count()) {
      return true;
    }
    const bool has_arrived = download->marker->is_reached();
    if (has_arrived) download->wait();
    return has_arrived;
  });
  return found;
}

std::span<const std::byte> overlap_of(std::span<const std::byte> a, std::span<const std::byte> b) {
  const std::less<> is_before;
  const std::byte* first = std::max(a.data(), b.data(), is_before);
  const std::byte* end = std::min(a.data() + a.size(), b.data() + b.size(), is_before);
  return is_before(first, end) ? std::span(first, end) : std::span<const std::byte>();
}

}  // namespace kiln::runtime
