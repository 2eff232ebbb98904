#include "runtime/buffer_table.hpp"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "kiln/error.hpp"
#include "runtime/open_device.hpp"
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

}  // namespace

std::uint64_t add_buffer(Allocation allocation) {
  auto shared = std::make_shared<const Allocation>(std::move(allocation));
  const std::lock_guard lock(table().mutex);
  const std::uint64_t handle = handle_mark | ++table().latest_number << alignment_bits;
  table().buffers.emplace(handle, std::move(shared));
  return handle;
}

void remove_buffer(std::uint64_t handle) {
  std::unique_lock lock(table().mutex);
  const auto removed = table().buffers.extract(handle);
  lock.unlock();  // Freeing may wait for the device.
}

std::uint64_t buffer_number(std::uint64_t handle) {
  return (handle & ~handle_mark) >> alignment_bits;
}

std::shared_ptr<const Allocation> find_buffer(std::uint64_t handle, const OpenDevice& device) {
  auto allocation = find_live(handle);
  if (!allocation) {
    throw InvalidArgument(
        "a view refers to a buffer that has been freed. Keep the buffer while its views are in "
        "use");
  }
  if (allocation->device.get() != &device) {
    throw InvalidArgument(format(
        "a buffer belongs to another accelerator, on {}. Download it, and upload it to this one",
        to_string(allocation->device->description)));
  }
  return allocation;
}

}  // namespace kiln::runtime
