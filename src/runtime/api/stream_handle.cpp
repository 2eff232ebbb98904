// StreamHandle's part in memory and waiting. Its other parts are in copies/ and launches/.
#include "kiln/detail/stream_handle.hpp"

#include <cstring>

#include "kiln/error.hpp"
#include "kiln/queue.hpp"
#include "runtime/memory/arrivals.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/regions/extents.hpp"
#include "runtime/streams/stream.hpp"
#include "support/format.hpp"

namespace kiln::detail {

using namespace runtime;

namespace {

std::size_t bytes_to_allocate(const Shape& extent, std::size_t element_size) {
  if (const auto bytes = count_bytes(extent, element_size)) return *bytes;
  // In a page, an address has fewer bits than a count.
  const auto count = count_indices(extent);
  if (std::int64_t bytes = 0; count && !__builtin_mul_overflow(*count, element_size, &bytes)) {
    throw OutOfMemory(format("cannot allocate {} bytes: no address is that large", bytes));
  }
  throw OutOfMemory(format("cannot allocate {} elements of {} bytes: no address is that large",
                           describe_extent(extent), element_size));
}

}  // namespace

Stream& StreamHandle::get() const {
  if (!stream_) {
    throw InvalidArgument(
        "this buffer, kernel, stream or accelerator holds nothing: it was moved from, or never "
        "given a "
        "value");
  }
  stream_->device().check_usable();
  return *stream_;
}

std::uint64_t StreamHandle::allocate(const Shape& extent, std::size_t element_size,
                                     bool zeroed) const {
  Stream& stream = get();
  const std::size_t bytes = bytes_to_allocate(extent, element_size);
  return add_buffer(stream.make_buffer(stream.allocate(bytes, zeroed), bytes));
}

std::shared_ptr<void> StreamHandle::allocate_pinned(const Shape& extent,
                                                    std::size_t element_size) const {
  const auto& device = get().shared_device();
  const std::size_t bytes = bytes_to_allocate(extent, element_size);
  if (bytes == 0) return nullptr;
  const auto allocation = runtime::allocate_pinned(device, bytes);
  std::memset(allocation->memory->data(), 0, bytes);
  return {allocation, allocation->memory->data()};
}

void StreamHandle::free(std::uint64_t handle) noexcept {
  if (handle != 0) remove_buffer(handle);
}

void StreamHandle::synchronize() const {
  if (get().device().is_retired()) return;
  if (can_block()) finish_arrivals(get().device());
  get().submit_and_wait({"synchronize()", "synchronize_async()"}, [](runtime::Queue&) {});
}

Task<> StreamHandle::synchronize_async() const { return wait_async(get().record()); }

void StreamHandle::flush() const {
  get().submit([](runtime::Queue& queue) { queue.flush(); });
}

StreamHandle StreamHandle::create_sibling() const {
  return StreamHandle(Stream::create(get().shared_device()));
}

const StreamHandle& handle_of(const kiln::Queue& queue) { return queue.stream_; }

}  // namespace kiln::detail
