#include "runtime/copies/pending_downloads.hpp"

#include <algorithm>
#include <functional>

#include "runtime/blocking.hpp"

namespace kiln::runtime {

void Download::wait() const {
  if (!marker->is_reached()) {
    require_blocking({"A copy with a range that an unfinished download is still to fill",
                      "that download's task first"});
    marker->wait();
  }
  if (const auto passing = timeline.lock()) passing->pass(point);
}

void PendingDownloads::add(const std::shared_ptr<const Download>& download) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [](const Entry& entry) { return entry.download.expired(); });
  entries_.push_back({download->to, download});
}

Downloads PendingDownloads::into(std::span<const std::byte> range) {
  Downloads found;
  {
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries_) {
      if (overlap_of(entry.to, range).empty()) continue;
      if (auto download = entry.download.lock()) found.push_back(std::move(download));
    }
  }
  std::erase_if(found, [](const auto& download) {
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
