// StreamHandle's copies, to and from the host, within a device, and between two.
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "kiln/detail/stream_handle.hpp"
#include "kiln/error.hpp"
#include "runtime/copies/delivery.hpp"
#include "runtime/copies/peer_copy.hpp"
#include "runtime/copies/transfer.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/regions/copy_plan.hpp"
#include "runtime/regions/extents.hpp"
#include "runtime/regions/overlap.hpp"
#include "runtime/streams/buffer_use.hpp"
#include "runtime/streams/stream.hpp"
#include "support/format.hpp"

namespace kiln::detail {

using namespace runtime;

namespace {

using Kind = Action::Kind;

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

struct Ends {
  CopyEnd to, from;

  bool is_within_device() const { return to.stream == from.stream; }
};

/// A buffer of another accelerator is reached through the stream that made it.
CopyEnd end_of(const Region& region, Stream& stream) {
  auto buffer = region.origin.handle == 0 ? nullptr : find_buffer(region.origin.handle);
  const bool is_foreign = buffer && buffer->device.get() != &stream.device();
  if (is_foreign) return {buffer->users->home(), buffer, region, WorkOrder::of_buffers};
  return {stream.shared_from_this(), std::move(buffer), region};
}

/// The device's side of a copy with `count` elements on the host.
CopyEnd facing_host(Stream& stream, const Region& region, std::size_t count, WorkOrder order) {
  const std::uint64_t handle = region.origin.handle;
  auto buffer = handle == 0 ? nullptr : find_buffer(handle, stream.device());
  check_host_size(count, region);
  return {stream.shared_from_this(), std::move(buffer), region, order};
}

/// The two ends of a copy, given the same extent. Nothing if that extent is empty.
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
  const std::array<SoughtBuffer, 2> buffers{to.sought(), from.sought()};
  const std::array<Touch, 2> touches{{{to.region, Kind::write}, {from.region, Kind::read}}};
  const BufferUse use(stream, buffers, touches);
  const Region& source = from.region;
  const Place to_place = place_of(to.region, *to.buffer->memory);
  const Place from_place = place_of(source, *from.buffer->memory);
  if (spans_overlap(to.region, source)) {
    const Storage spare = stream.allocate(bytes_in(source), false);
    const Place between{*spare.memory, 0, dense_strides(source.extent.axes, source.stride)};
    stream.submit([&](runtime::Queue& queue) {
      copy_on_device(queue, between, from_place, source);
      copy_on_device(queue, to_place, between, source);
    });
  } else {
    stream.submit(
        [&](runtime::Queue& queue) { copy_on_device(queue, to_place, from_place, source); });
  }
  use.finish();
}

/// The task of a copy that was recorded, which can only be dropped.
Task<> recorded_copy(StartWhenAwaited /*tag*/) {
  refuse_to_record("A wait for a copy");
  co_return;
}

/// The task of a copy whose work has all been queued.
Task<> end_of_copy(Stream& stream) {
  return Recorder::of(stream) != nullptr ? recorded_copy({}) : wait_async(stream.record());
}

/// `task_for` is given the download once it has started.
Task<> start_download(const CopyEnd& from, void* to, std::function<void()> then, auto task_for) {
  Stream& stream = *from.stream;
  if (size_of(from.region) == 0) return end_of_copy(stream);
  const EndUse use(from, Kind::read);
  const Transfer transfer(stream, *from.buffer->memory, from.region);
  if (Recorder* recorder = Recorder::of(stream)) {
    auto pinned = find_pinned(to);
    if (!pinned) refuse_to_record("A copy to host memory that is not in a PinnedArray");
    recorder->add_transfer(
        [transfer, to, kept = std::move(pinned)] { transfer.start_download(to, {}); });
    return recorded_copy({});
  }
  Task<> task = task_for(transfer.start_download(to, std::move(then)));
  use.finish();
  return task;
}

Task<> wait_for_end(const Transfer::Started& download) { return wait_async(download.end); }

}  // namespace

void StreamHandle::write(const Region& to, const void* from, std::size_t count) const {
  const CopyEnd end = facing_host(get(), to, count, order_);
  if (count == 0) return;
  const EndUse use(end, Kind::write);
  Transfer(*end.stream, *end.buffer->memory, to).upload(from);
  use.finish();
  if (order_ == WorkOrder::of_buffers) end.buffer->users->pointer_space = 0;
}

void StreamHandle::read(void* to, std::size_t count, const Region& from) const {
  const CopyEnd end = facing_host(get(), from, count, order_);
  if (count == 0) return end.stream->submit_and_wait(blocking_download, [](runtime::Queue&) {});
  const EndUse use(end, Kind::read);
  Transfer(*end.stream, *end.buffer->memory, from).download(to);
}

Task<> StreamHandle::write_async(const Region& to, const void* from, std::size_t count) const {
  Stream& stream = get();
  const CopyEnd end = facing_host(stream, to, count, order_);
  if (count == 0) return end_of_copy(stream);

  const EndUse use(end, Kind::write);
  const Transfer transfer(stream, *end.buffer->memory, to);
  Recorder* recorder = Recorder::of(stream);
  if (recorder == nullptr) {
    Task<> task = wait_async(transfer.start_upload(from));
    use.finish();
    return task;
  }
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
  const CopyEnd end = facing_host(get(), from, count, order_);
  if (find_pinned(to)) return start_download(end, to, std::move(then), wait_for_end);
  return start_download(end, to, std::move(then), deliver_async);
}

Task<> StreamHandle::read_owned_async(void* to, std::size_t count, const Region& from,
                                      std::shared_ptr<void> owner) const {
  const auto keep = [kept = std::move(owner)] {};
  return start_download(facing_host(get(), from, count, order_), to, keep, wait_for_end);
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
  return end_of_copy(get());
}

}  // namespace kiln::detail
