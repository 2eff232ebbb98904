// StreamHandle's copies, in all three directions.
#include <functional>
#include <memory>
#include <utility>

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
std::shared_ptr<const Allocation> buffer_of(const Region& region, Stream& stream) {
  if (region.origin.handle == 0) return nullptr;
  auto buffer = find_buffer(region.origin.handle, stream.device());
  stream.use(*buffer);
  return buffer;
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

/// A copy between the host and a region that is not empty. If the device's axes lie in another
/// order than row by row, the elements are reordered on the host, since they would otherwise cross
/// the bus one at a time.
class Transfer {
 public:
  explicit Transfer(const Region& region)
      : region_(region),
        by_rows_(dense_strides(region.extent.axes)),
        on_bus_(dense_strides(region.extent.axes, region.stride)) {}

  bool reorders() const { return by_rows_ != on_bus_; }

  void stage(std::byte* staging, const void* rows) const {
    copy_on_host(staging, rows, between(on_bus_, by_rows_));
  }

  void unstage(void* rows, const std::byte* staging) const {
    copy_on_host(rows, staging, between(by_rows_, on_bus_));
  }

  void send(runtime::Queue& queue, decltype(&runtime::Queue::write) write, const Allocation& to,
            const void* from) const {
    const Place place = place_of(region_, to);
    for_each_runs(between(region_.stride, on_bus_),
                  [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                    (queue.*write)(place.memory, place.offset + to_offset,
                                   static_cast<const std::byte*>(from) + from_offset, runs);
                  });
  }

  void receive(runtime::Queue& queue, void* to, const Allocation& from) const {
    const Place place = place_of(region_, from);
    for_each_runs(between(on_bus_, region_.stride),
                  [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                    queue.read(static_cast<std::byte*>(to) + to_offset, place.memory,
                               place.offset + from_offset, runs);
                  });
  }

  /// Null unless it reorders.
  std::unique_ptr<HostMemory> room_to_reorder() const {
    return reorders() ? std::make_unique<HostMemory>(bytes_in(region_)) : nullptr;
  }

  /// Pinned memory to go through, or null if the device can work on the host's side where it is.
  std::shared_ptr<std::byte> staging(OpenDevice& device, const PinnedAllocation* pinned) const {
    const bool is_in_reach =
        device.engine->is_host() || (pinned != nullptr && pinned->device.get() == &device);
    return is_in_reach && !reorders() ? nullptr : device.staging.take(bytes_in(region_));
  }

 private:
  StridedCopy between(const Strides& to, const Strides& from) const {
    return {region_.extent.axes, region_.element_size, to, from};
  }

  Region region_;
  Strides by_rows_;
  Strides on_bus_;
};

}  // namespace

void StreamHandle::write(const Region& to, const void* from, std::size_t count) const {
  Stream& stream = get();
  const auto buffer = buffer_of(to, stream);
  check_host_size(count, to);
  if (count == 0) return;

  const Transfer transfer(to);
  const auto staging = transfer.room_to_reorder();
  if (staging) transfer.stage(staging->data(), from);
  stream.submit([&](runtime::Queue& queue) {
    transfer.send(queue, &runtime::Queue::write, *buffer, staging ? staging->data() : from);
  });
}

void StreamHandle::read(void* to, std::size_t count, const Region& from) const {
  Stream& stream = get();
  const auto buffer = buffer_of(from, stream);
  check_host_size(count, from);
  const BlockingCall call{"A copy to the host", "download_async() or copy_async()"};
  if (count == 0) return stream.submit_and_wait(call, [](runtime::Queue&) {});

  const Transfer transfer(from);
  const auto staging = transfer.room_to_reorder();
  stream.submit_and_wait(call, [&](runtime::Queue& queue) {
    transfer.receive(queue, staging ? staging->data() : to, *buffer);
  });
  if (staging) transfer.unstage(to, staging->data());
}

Task<> StreamHandle::write_async(const Region& to, const void* from, std::size_t count) const {
  Stream& stream = get();
  const auto buffer = buffer_of(to, stream);
  check_host_size(count, to);
  if (count == 0) return synchronize_async();

  const Transfer transfer(to);
  const auto pinned = find_pinned(from);
  const auto staging = transfer.staging(stream.device(), pinned.get());
  if (staging) transfer.stage(staging.get(), from);
  return wait_async(stream.submit_and_record(
      [&](runtime::Queue& queue) {
        transfer.send(queue, &runtime::Queue::write_pinned, *buffer,
                      staging ? staging.get() : from);
      },
      [pinned, staging] { /* It only keeps them. */ }));
}

Task<> StreamHandle::read_async(void* to, std::size_t count, const Region& from,
                                std::function<void()> then) const {
  Stream& stream = get();
  const auto buffer = buffer_of(from, stream);
  check_host_size(count, from);
  if (count == 0) return synchronize_async();

  const Transfer transfer(from);
  const auto pinned = find_pinned(to);
  const auto staging = transfer.staging(stream.device(), pinned.get());
  return wait_async(stream.submit_and_record(
      [&](runtime::Queue& queue) {
        transfer.receive(queue, staging ? staging.get() : to, *buffer);
      },
      [transfer, to, staging, kept = pinned, then = std::move(then)] {
        if (staging) transfer.unstage(to, staging.get());
        if (then) then();
      }));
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
  const Allocation spare = stream.allocate(bytes_in(source), false);
  const Place between{*spare.memory, 0, dense_strides(source.extent.axes, source.stride)};
  stream.submit([&](runtime::Queue& queue) {
    copy_on_device(queue, between, from_place, source);
    copy_on_device(queue, to_place, between, source);
  });
}

}  // namespace kiln::detail
