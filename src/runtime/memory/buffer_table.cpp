#include "runtime/memory/buffer_table.hpp"

#include <atomic>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "kiln/error.hpp"
#include "runtime/memory/arrivals.hpp"
#include "runtime/memory/split_mark.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

constexpr int alignment_bits = 8;

/// A process may hold several copies of kiln, in libraries that cannot see each other. Each counts
/// its buffers from a start of its own, so that none takes another's handle for one of its own.
std::uint64_t start_for(const void* table) {
  constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
  constexpr int free_bits = alignment_bits + 3;  // For the two marks, and for the count to carry.
  return reinterpret_cast<std::uintptr_t>(table) * golden_ratio >> free_bits;
}

struct BufferTable {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, std::shared_ptr<const Allocation>> buffers;
  const std::uint64_t start = start_for(this);
  std::atomic<std::uint64_t> count = 0;
};

BufferTable& table() {
  // Never destroyed, since a user's global may hold a buffer.
  static auto* const instance = new BufferTable;
  return *instance;
}

/// The table is locked.
std::uint64_t insert(Allocation allocation) {
  const std::uint64_t address = allocation.memory ? allocation.memory->address() : 0;
  const std::uint64_t number = table().start + ++table().count;
  const std::uint64_t handle =
      handle_mark | number << alignment_bits | address % (1U << alignment_bits);
  table().buffers.emplace(handle, make_shared_in_process<const Allocation>(std::move(allocation)));
  return handle;
}

bool overlap(const Allocation& a, const Allocation& b) {
  if (a.device != b.device || !a.memory || !b.memory) return false;
  const NativePlace a_start = a.memory->native();
  const NativePlace b_start = b.memory->native();
  return a_start.object == b_start.object && a_start.offset < b_start.offset + b.bytes &&
         b_start.offset < a_start.offset + a.bytes;
}

}  // namespace

std::uint64_t add_buffer(Allocation allocation) {
  const std::lock_guard lock(table().mutex);
  return insert(std::move(allocation));
}

std::uint64_t add_borrowed_buffer(Allocation allocation) {
  const std::lock_guard lock(table().mutex);
  for (const auto& [handle, other] : table().buffers) {
    if (!overlap(allocation, *other)) continue;
    throw InvalidArgument(format(
        "cannot borrow these {} bytes: they overlap buffer {}, of {} bytes. Borrow the whole "
        "range once, or use that buffer, and take subviews of it",
        allocation.bytes, buffer_number(handle), other->bytes));
  }
  return insert(std::move(allocation));
}

void remove_buffer(std::uint64_t handle) {
  std::unique_lock lock(table().mutex);
  const auto removed = table().buffers.extract(handle);
  lock.unlock();  // Freeing may wait for the device.
  if (removed) drop_arrivals(removed.mapped()->memory.get());
}

std::uint64_t buffer_number(std::uint64_t handle) {
  return ((handle & ~(handle_mark | split_mark)) >> alignment_bits) - table().start;
}

std::shared_ptr<const Allocation> find_live_buffer(std::uint64_t handle) {
  const std::lock_guard lock(table().mutex);
  const auto found = table().buffers.find(handle);
  return found == table().buffers.end() ? nullptr : found->second;
}

std::shared_ptr<const Allocation> find_buffer(std::uint64_t handle) {
  auto allocation = find_live_buffer(handle);
  if (allocation) return allocation;
  if (find_live_buffer(handle & ~split_mark)) {
    throw InvalidArgument(
        "a view of a whole split buffer is only for the launches of its World. Use the buffer's "
        "local() for this rank's share");
  }
  if ((handle & handle_mark) != 0 && buffer_number(handle) > table().count) {
    throw InvalidArgument(
        "a view refers to a buffer that another copy of kiln made. To share buffers with a library "
        "that it loads, link the program with -rdynamic, or load with RTLD_GLOBAL");
  }
  throw InvalidArgument(
      "a view refers to a buffer that has been freed. Keep the buffer while its views are in use");
}

std::shared_ptr<const Allocation> find_buffer(std::uint64_t handle, const OpenEngine& device) {
  auto allocation = find_buffer(handle);
  if (allocation->device.get() != &device) {
    throw InvalidArgument(
        format("a buffer belongs to another accelerator, on {}. Copy it to a buffer of this one",
               to_string(allocation->device->description)));
  }
  return allocation;
}

void find_buffers(std::span<SoughtBuffer> buffers, const OpenEngine& device) {
  BufferTable& live = table();
  std::unique_lock lock(live.mutex);
  for (auto& [handle, allocation] : buffers) {
    if (handle == 0) continue;
    const auto found = live.buffers.find(handle);
    if (found != live.buffers.end() && found->second->device.get() == &device) {
      allocation = found->second;
      continue;
    }
    lock.unlock();
    allocation = find_buffer(handle, device);  // For its error.
    lock.lock();
  }
}

}  // namespace kiln::runtime
