#include "runtime/memory/arrivals.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/tasks/blocking.hpp"

namespace kiln::runtime {
namespace {

struct Entry {
  const OpenEngine* device;
  const Memory* target;
  std::shared_ptr<Arrival> arrival;
};

struct ArrivalTable {
  std::mutex mutex;
  std::vector<Entry> entries;
};

ArrivalTable& table() {
  // Never destroyed, since a user's global may hold a buffer.
  static auto* const instance = new ArrivalTable;
  return *instance;
}

/// Lets a launch skip the lock when the table is empty.
constinit std::atomic<bool> has_entries = false;

/// A share, so that the arrival works, and is destroyed, with the table unlocked. `place` is its
/// device or its target.
std::shared_ptr<Arrival> first_into(const void* place) {
  if (!has_entries) return nullptr;
  const std::lock_guard lock(table().mutex);
  for (const Entry& entry : table().entries) {
    if (entry.device == place || entry.target == place) return entry.arrival;
  }
  return nullptr;
}

void remove_entry(const std::shared_ptr<Arrival>& arrival) {
  const std::lock_guard lock(table().mutex);
  std::erase_if(table().entries, [&](const Entry& entry) { return entry.arrival == arrival; });
  has_entries = !table().entries.empty();
}

std::shared_ptr<const Marker> advance_all_into(const void* place) {
  while (const auto arrival = first_into(place)) {
    try {
      if (auto next = arrival->advance()) return next;
    } catch (...) {
      remove_entry(arrival);  // Or a failed source would make the target unusable for good.
      throw;
    }
    remove_entry(arrival);
  }
  return nullptr;
}

void finish_all_into(const void* place) {
  while (const auto next = advance_all_into(place)) {
    require_blocking({"Using a buffer before its copy from another accelerator has arrived",
                      "the task of copy_async()"});
    next->wait();
  }
}

}  // namespace

void add_arrival(const OpenEngine& device, const Memory& target, std::shared_ptr<Arrival> arrival) {
  const std::lock_guard lock(table().mutex);
  table().entries.push_back({&device, &target, std::move(arrival)});
  has_entries = true;
}

void drop_arrivals(const Memory* target) {
  while (const auto arrival = first_into(target)) remove_entry(arrival);
}

std::shared_ptr<const Marker> advance_arrivals(const Memory* target) {
  return advance_all_into(target);
}

void finish_arrivals(const Memory* target) {
  if (has_entries) finish_all_into(target);
}

void finish_arrivals(const OpenEngine& device) { finish_all_into(&device); }

}  // namespace kiln::runtime
