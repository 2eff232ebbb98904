#include "runtime/memory/pinned_memory.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <utility>

#include "runtime/memory/memory_pool.hpp"

namespace kiln::runtime {
namespace {

constexpr std::size_t smallest_block = 4096;
constexpr std::size_t most_spare_bytes = std::size_t{256} << 20;

struct PinnedTable {
  struct Entry {
    std::uintptr_t end;
    std::weak_ptr<const PinnedAllocation> allocation;
  };

  std::mutex mutex;
  std::map<std::uintptr_t, Entry, std::greater<>> by_start;
};

PinnedTable& table() {
  // Never destroyed, since a user's global may hold pinned memory.
  static auto* const instance = new PinnedTable;
  return *instance;
}

std::uintptr_t start_of(const PinnedAllocation& allocation) {
  return reinterpret_cast<std::uintptr_t>(allocation.memory->data());
}

void free_pinned(const PinnedAllocation* allocation) {
  const bool is_inherited = allocation->device->forks != fork_count();
  const std::unique_ptr<const PinnedAllocation> owner(is_inherited ? nullptr : allocation);
  const std::lock_guard lock(table().mutex);
  table().by_start.erase(start_of(*allocation));
}

}  // namespace

std::shared_ptr<const PinnedAllocation> allocate_pinned(std::shared_ptr<const OpenEngine> device,
                                                        std::size_t bytes) {
  auto memory = MemoryPool::making_room([&] { return device->engine->allocate_pinned(bytes); });
  std::shared_ptr<const PinnedAllocation> allocation(
      new PinnedAllocation{std::move(device), std::move(memory), bytes}, free_pinned);
  const std::lock_guard lock(table().mutex);
  table().by_start[start_of(*allocation)] = {start_of(*allocation) + bytes, allocation};
  return allocation;
}

std::shared_ptr<const PinnedAllocation> find_pinned(const void* address) {
  const auto sought = reinterpret_cast<std::uintptr_t>(address);
  const std::lock_guard lock(table().mutex);
  const auto found = table().by_start.lower_bound(sought);
  if (found == table().by_start.end() || sought >= found->second.end) return nullptr;
  return found->second.allocation.lock();
}

std::shared_ptr<std::byte> StagingPool::take(std::size_t bytes) {
  const std::size_t size =
      bytes > most_spare_bytes ? bytes : std::bit_ceil(std::max(bytes, smallest_block));
  auto block = take_spare(size);
  if (!block) block = MemoryPool::making_room([&] { return engine_.allocate_pinned(size); });
  std::byte* data = block->data();
  return {data, [this, size, block = std::move(block)](std::byte*) mutable {
            keep(std::move(block), size);
          }};
}

std::unique_ptr<PinnedMemory> StagingPool::take_spare(std::size_t size) {
  const std::lock_guard lock(mutex_);
  auto spare = spares_.extract(size);
  if (!spare) return nullptr;
  spare_bytes_ -= size;
  return std::move(spare.mapped());
}

void StagingPool::keep(std::unique_ptr<PinnedMemory> block, std::size_t size) {
  const std::lock_guard lock(mutex_);
  if (spare_bytes_ + size > most_spare_bytes) return;
  spares_.emplace(size, std::move(block));
  spare_bytes_ += size;
}

}  // namespace kiln::runtime
