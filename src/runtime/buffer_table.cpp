#include "runtime/buffer_table.hpp"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "kiln/error.hpp"
#include "runtime/arrivals.hpp"
#include "runtime/open_device.hpp"
#include "runtime/split_mark.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

constexpr int alignment_bits = 8;

struct BufferTable {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, std::shared_ptr<const Allocation>> buffers;
  std::uint64_t latest_number = 0;
};

BufferTable& table() {
  // Never destroyed, since a user's global may hold a buffer.
  static auto* const instance = new BufferTable;
  return *instance;
}

std::shared_ptr<const Allocation> find_live(std::uint64_t handle) {
  const std::lock_guard lock(table().mutex);
  const auto found = table().buffers.find(handle);
  return found == table().buffers.end() ? nullptr : found->second;
}

/// The table is locked.
std::uint64_t insert(Allocation allocation) {
  const std::uint64_t address = allocation.memory ? allocation.memory->address() : 0;
  const std::uint64_t handle =
      handle_mark | ++table().latest_number << alignment_bits | address % (1U << alignment_bits);
  table().buffers.emplace(handle, std::make_shared<const Allocation>(std::move(allocation)));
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
  return (handle & ~handle_mark) >> alignment_bits;
}

std::shared_ptr<const Allocation> find_buffer(std::uint64_t handle) {
  auto allocation = find_live(handle);
  if (!allocation && find_live(handle & ~split_mark)) {
    throw InvalidArgument(
        "a view of a whole split buffer is only for the launches of its World. Use the buffer's "
        "local() for this rank's share");
  }
  if (!allocation) {
    throw InvalidArgument(
        "a view refers to a buffer that has been freed. Keep the buffer while its views are in "
        "use");
  }
  return allocation;
}

std::shared_ptr<const Allocation> find_buffer(std::uint64_t handle, const OpenDevice& device) {
  auto allocation = find_buffer(handle);
  if (allocation->device.get() != &device) {
    throw InvalidArgument(
        format("a buffer belongs to another accelerator, on {}. Copy it to a buffer of this one",
               to_string(allocation->device->description)));
  }
  return allocation;
}

}  // namespace kiln::runtime
