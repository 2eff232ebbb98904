// StreamHandle's copies, in all three directions.
#include <memory>

#include "kiln/detail/stream_handle.hpp"
#include "kiln/error.hpp"
#include "runtime/buffer_table.hpp"
#include "runtime/copy_plan.hpp"
#include "runtime/extents.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/stream.hpp"
#include "support/format.hpp"

namespace kiln::detail {

using namespace runtime;

namespace {

std::size_t size_of(const Region& region) {
  const auto [x, y, z] = region.extent.axes;
  return static_cast<std::size_t>(x * y * z);
}

std::size_t bytes_in(const Region& region) { return size_of(region) * region.element_size; }

/// Null for a view of no buffer, which is empty.
std::shared_ptr<const Allocation> buffer_of(const Region& region, const Stream& stream) {
  return region.origin.handle == 0 ? nullptr : find_buffer(region.origin.handle, stream.device());
}

void check_host_size(std::size_t count, const Region& region) {
  if (count == size_of(region)) return;
  throw InvalidArgument(
      format("cannot copy between {} elements on the host and {} on the device. Take a subview or "
             "a subrange, so that the sizes are equal",
             count, size_of(region)));
}

/// A region of one dimension takes the other's extent, row by row.
Region shaped_like(Region region, const Region& other) {
  if (region.extent.rank > 1 || size_of(region) != size_of(other) || size_of(other) == 0) {
    return region;
  }
  const std::int64_t step = region.stride[0];
  region.extent = other.extent;
  region.stride = dense_strides(other.extent.axes);
  for (std::int64_t& stride : region.stride) stride *= step;
  return region;
}

bool may_overlap(const Region& a, const Region& b) {
  const auto end = [](const Region& region) {
    return region.origin.offset + span_of(region.extent.axes, region.stride) *
                                      static_cast<std::int64_t>(region.element_size);
  };
  return a.origin.handle == b.origin.handle && a.origin.offset < end(b) && b.origin.offset < end(a);
}

/// One side of a copy on the device.
struct Place {
  Memory& memory;
  std::size_t offset;
  Strides strides;
};

Place place_of(const Region& region, const Allocation& buffer) {
  return {*buffer.memory, static_cast<std::size_t>(region.origin.offset), region.stride};
}

void copy_on_device(runtime::Queue& queue, const Place& to, const Place& from,
                    const Region& shape) {
  for_each_runs({shape.extent.axes, shape.element_size, to.strides, from.strides},
                [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                  queue.copy(to.memory, to.offset + to_offset, from.memory,
                             from.offset + from_offset, runs);
                });
}

void copy_on_host(void* to, const void* from, const StridedCopy& copy) {
  for_each_runs(copy, [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
    copy_runs(static_cast<std::byte*>(to) + to_offset,
              static_cast<const std::byte*>(from) + from_offset, runs);
  });
}

/// The host's side of a transfer. If the device's axes lie in another order than row by row, the
/// elements are reordered on the host, since they would otherwise cross the bus one at a time.
struct HostSide {
  explicit HostSide(const Region& region)
      : by_rows(dense_strides(region.extent.axes)),
        as_on_device(dense_strides(region.extent.axes, region.stride)),
        staging(by_rows == as_on_device ? nullptr
                                        : std::make_unique<HostMemory>(bytes_in(region))) {}

  Strides by_rows;
  Strides as_on_device;
  std::unique_ptr<HostMemory> staging;
};

}  // namespace

void StreamHandle::write(const Region& to, const void* from, std::size_t count) const {
  Stream& stream = get();
  const auto buffer = buffer_of(to, stream);
  check_host_size(count, to);
  if (count == 0) return;

  const HostSide host(to);
  if (host.staging) {
    copy_on_host(host.staging->data(), from,
                 {to.extent.axes, to.element_size, host.as_on_device, host.by_rows});
  }
  const std::byte* source =
      host.staging ? host.staging->data() : static_cast<const std::byte*>(from);
  const Place place = place_of(to, *buffer);
  stream.submit([&](runtime::Queue& queue) {
    for_each_runs({to.extent.axes, to.element_size, to.stride, host.as_on_device},
                  [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                    queue.write(place.memory, place.offset + to_offset, source + from_offset, runs);
                  });
  });
}

void StreamHandle::read(void* to, std::size_t count, const Region& from) const {
  Stream& stream = get();
  const auto buffer = buffer_of(from, stream);
  check_host_size(count, from);
  if (count == 0) return synchronize();

  const HostSide host(from);
  std::byte* target = host.staging ? host.staging->data() : static_cast<std::byte*>(to);
  const Place place = place_of(from, *buffer);
  stream.submit_and_wait([&](runtime::Queue& queue) {
    for_each_runs({from.extent.axes, from.element_size, host.as_on_device, from.stride},
                  [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                    queue.read(target + to_offset, place.memory, place.offset + from_offset, runs);
                  });
  });
  if (host.staging) {
    copy_on_host(to, target,
                 {from.extent.axes, from.element_size, host.by_rows, host.as_on_device});
  }
}

void StreamHandle::copy(const Region& to, const Region& from) const {
  Stream& stream = get();
  const auto to_buffer = buffer_of(to, stream);
  const auto from_buffer = buffer_of(from, stream);
  const Region target = shaped_like(to, from);
  const Region source = shaped_like(from, target);
  if (size_of(target) == 0 && size_of(source) == 0) return;
  if (target.extent.axes != source.extent.axes) {
    throw InvalidArgument(
        format("cannot copy an extent of {} to one of {}. Take a subview, so that they are equal",
               describe_extent(from.extent), describe_extent(to.extent)));
  }

  const Place to_place = place_of(target, *to_buffer);
  const Place from_place = place_of(source, *from_buffer);
  if (!may_overlap(target, source)) {
    return stream.submit(
        [&](runtime::Queue& queue) { copy_on_device(queue, to_place, from_place, source); });
  }
  const auto spare = stream.device().engine->allocate(bytes_in(source));
  const Place between{*spare, 0, dense_strides(source.extent.axes, source.stride)};
  stream.submit([&](runtime::Queue& queue) {
    copy_on_device(queue, between, from_place, source);
    copy_on_device(queue, to_place, between, source);
  });
}

}  // namespace kiln::detail
