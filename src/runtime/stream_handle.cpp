// StreamHandle's part in memory and waiting. Its other parts are in copies.cpp and launches.cpp.
#include "kiln/detail/stream_handle.hpp"

#include "kiln/error.hpp"
#include "runtime/buffer_table.hpp"
#include "runtime/extents.hpp"
#include "runtime/stream.hpp"
#include "support/format.hpp"

namespace kiln::detail {

using namespace runtime;

namespace {

std::size_t count_bytes(const Shape& extent, std::size_t element_size) {
  const auto count = count_indices(extent);
  std::ptrdiff_t bytes = 0;
  if (!count || __builtin_mul_overflow(*count, element_size, &bytes)) {
    throw OutOfMemory(format("cannot allocate {} elements of {} bytes: no address is that large",
                             describe_extent(extent), element_size));
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace

Stream& StreamHandle::get() const {
  if (!stream_) {
    throw InvalidArgument(
        "this buffer, kernel or accelerator holds nothing: it was moved from, or never given a "
        "value");
  }
  return *stream_;
}

std::uint64_t StreamHandle::allocate(const Shape& extent, std::size_t element_size,
                                     bool zeroed) const {
  Stream& stream = get();
  const std::size_t bytes = count_bytes(extent, element_size);
  auto memory = bytes == 0 ? nullptr : stream.device().engine->allocate(bytes);
  if (memory && zeroed)
    stream.submit([&](runtime::Queue& queue) { queue.zero(*memory, 0, bytes); });
  return add_buffer({stream.shared_device(), std::move(memory), bytes});
}

void StreamHandle::free(std::uint64_t handle) noexcept {
  if (handle != 0) remove_buffer(handle);
}

void StreamHandle::synchronize() const {
  get().submit_and_wait([](runtime::Queue&) {});
}

}  // namespace kiln::detail
