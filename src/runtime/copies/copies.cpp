// StreamHandle's copies, to and from the host, within a device, and between two.
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "kiln/detail/stream_handle.hpp"
#include "kiln/error.hpp"
#include "runtime/copies/copy_plan.hpp"
#include "runtime/copies/peer_copy.hpp"
#include "runtime/copies/transfer.hpp"
#include "runtime/kernels/extents.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/streams/stream.hpp"
#include "support/format.hpp"

namespace kiln::detail {

using namespace runtime;

namespace {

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

struct Ends {
  CopyEnd to, from;

  bool is_within_device() const { return to.stream == from.stream; }
};

/// A buffer of another accelerator is reached through the stream that made it.
CopyEnd end_of(const Region& region, Stream& stream) {
  auto buffer = region.origin.handle == 0 ? nullptr : find_buffer(region.origin.handle);
  const bool is_foreign = buffer && buffer->device.get() != &stream.device();
  return {is_foreign ? buffer->home.lock() : stream.shared_from_this(), std::move(buffer), region};
}

/// With one extent. Nothing if that is empty.
std::optional<Ends> ends_of(Stream& stream, const Region& to, const Region& from) {
  const Region target = shaped_like(to, from);
  const Region source = shaped_like(from, target);
  Ends ends{end_of(target, stream), end_of(source, stream)};
  if (size_of(target) == 0 && size_of(source) == 0) return {};
  if (target.extent.axes != source.extent.axes) {
    throw InvalidArgument(
        format("cannot copy an extent of {} to one of {}. Take a subview, so that they are equal",
               describe_extent(from.extent), describe_extent(to.extent)));
  }
  if (ends.to.stream.get() != &stream && ends.from.stream.get() != &stream) {
    throw InvalidArgument(
        "each side of a copy belongs to another accelerator. Give it to a queue of one of theirs");
  }
  if (!ends.to.stream || !ends.from.stream) {
    throw InvalidArgument("another thread has freed a buffer while it was being copied");
  }
  return ends;
}

void copy_within(const Ends& ends) {
  const CopyEnd& to = ends.to;
  const CopyEnd& from = ends.from;
  Stream& stream = *to.stream;
  stream.use(*to.buffer);
  stream.use(*from.buffer);
  const Region& source = from.region;
  const Place to_place = place_of(to.region, *to.buffer->memory);
  const Place from_place = place_of(source, *from.buffer->memory);
  if (!may_overlap(to.region, source)) {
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

/// The task of a copy that was recorded, which can only be dropped.
Task<> recorded_copy(StartWhenAwaited /*tag*/) {
  refuse_to_record("A wait for a copy");
  co_return;
}

}  // namespace

void StreamHandle::write(const Region& to, const void* from, std::size_t count) const {
  Stream& stream = get();
  const auto buffer = buffer_of(to, stream);
  check_host_size(count, to);
  if (count != 0) Transfer(stream, *buffer->memory, to).upload(from);
}

void StreamHandle::read(void* to, std::size_t count, const Region& from) const {
  Stream& stream = get();
  const auto buffer = buffer_of(from, stream);
  check_host_size(count, from);
  if (count == 0) return stream.submit_and_wait(blocking_download, [](runtime::Queue&) {});
  Transfer(stream, *buffer->memory, from).download(to);
}

Task<> StreamHandle::write_async(const Region& to, const void* from, std::size_t count) const {
  Stream& stream = get();
  const auto buffer = buffer_of(to, stream);
  check_host_size(count, to);
  Recorder* recorder = Recorder::of(stream);
  if (count == 0) return recorder != nullptr ? recorded_copy({}) : synchronize_async();

  const Transfer transfer(stream, *buffer->memory, to);
  if (recorder == nullptr) return wait_async(transfer.start_upload(from));
  if (auto pinned = find_pinned(from)) {
    recorder->add_transfer(
        [transfer, from, kept = std::move(pinned)] { transfer.start_upload(from); });
  } else {
    transfer.upload(from);
  }
  return recorded_copy({});
}

Task<> StreamHandle::read_async(void* to, std::size_t count, const Region& from,
                                std::function<void()> then) const {
  Stream& stream = get();
  const auto buffer = buffer_of(from, stream);
  check_host_size(count, from);
  Recorder* recorder = Recorder::of(stream);
  if (count == 0) return recorder != nullptr ? recorded_copy({}) : synchronize_async();

  const Transfer transfer(stream, *buffer->memory, from);
  if (recorder == nullptr) return wait_async(transfer.start_download(to, std::move(then)));
  auto pinned = find_pinned(to);
  if (!pinned) refuse_to_record("A copy to host memory that is not in a PinnedArray");
  recorder->add_transfer(
      [transfer, to, kept = std::move(pinned)] { transfer.start_download(to, {}); });
  return recorded_copy({});
}

void StreamHandle::copy(const Region& to, const Region& from) const {
  const auto ends = ends_of(get(), to, from);
  if (!ends) return;
  ends->is_within_device() ? copy_within(*ends) : copy_between(ends->to, ends->from);
}

Task<> StreamHandle::copy_async(const Region& to, const Region& from) const {
  const auto ends = ends_of(get(), to, from);
  if (ends && !ends->is_within_device()) return copy_between_async(ends->to, ends->from);
  if (ends) copy_within(*ends);
  return Recorder::of(get()) != nullptr ? recorded_copy({}) : synchronize_async();
}

}  // namespace kiln::detail
