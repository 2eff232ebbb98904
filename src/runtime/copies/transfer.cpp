#include "runtime/copies/transfer.hpp"

#include <algorithm>
#include <utility>

#include "runtime/memory/host_memory.hpp"

namespace kiln::runtime {

using detail::Region;

std::size_t size_of(const Region& region) {
  const auto [x, y, z] = region.extent.axes;
  return static_cast<std::size_t>(x * y * z);
}

std::size_t bytes_in(const Region& region) { return size_of(region) * region.element_size; }

Place place_of(const Region& region, Memory& memory) {
  return {memory, static_cast<std::size_t>(region.origin.offset), region.stride};
}

void copy_on_device(Queue& queue, const Place& to, const Place& from, const Region& shape) {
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

Transfer::Transfer(Stream& stream, Memory& memory, const Region& region)
    : stream_(stream),
      region_(region),
      place_(place_of(region, memory)),
      by_rows_(dense_strides(region.extent.axes)),
      on_bus_(dense_strides(region.extent.axes, region.stride)) {}

void Transfer::upload(const void* from) const {
  if (const Downloads twinned = settle_downloads(from, false); !twinned.empty()) {
    return upload_with_twins(from, twinned);
  }
  const auto staging = reorders() ? std::make_unique<HostMemory>(bytes_in(region_)) : nullptr;
  if (staging) stage(staging->data(), from);
  stream_.submit(
      [&](Queue& queue) { send(queue, &Queue::write, staging ? staging->data() : from); });
}

void Transfer::download(void* to) const {
  wait_for_staged_downloads(to);
  const auto staging = reorders() ? std::make_unique<HostMemory>(bytes_in(region_)) : nullptr;
  stream_.submit_and_wait(blocking_download,
                          [&](Queue& queue) { receive(queue, staging ? staging->data() : to); });
  if (staging) copy_on_host(to, staging->data(), between(by_rows_, on_bus_));
}

std::shared_ptr<const Checkpoint> Transfer::start_upload(const void* from) const {
  OpenDevice& device = stream_.device();
  const auto pinned = find_pinned(from);
  const bool is_direct = is_in_reach(pinned.get());
  if (const Downloads twinned =
          settle_downloads(from, is_direct && device.engine->queues_overlap());
      !twinned.empty()) {
    upload_with_twins(from, twinned);
    return stream_.record();
  }
  const auto staging = is_direct ? nullptr : device.staging.take(bytes_in(region_));
  if (staging) stage(staging.get(), from);
  return stream_.submit_and_record(
      [&](Queue& queue) { send(queue, &Queue::write_pinned, staging ? staging.get() : from); },
      [pinned, staging] { /* It only keeps them. */ });
}

Transfer::Started Transfer::start_download(void* to, std::function<void()> then) const {
  const auto pinned = find_pinned(to);
  const bool is_direct = is_in_reach(pinned.get());
  if (is_direct) wait_for_staged_downloads(to);
  const auto staging = is_direct ? nullptr : stream_.device().staging.take(bytes_in(region_));
  const auto pending = std::make_shared<Download>(
      host_side(to), !is_direct, pinned ? allocate_twin() : nullptr, stream_.timeline());
  auto point = stream_.submit_and_record(
      [&](Queue& queue) {
        receive(queue, staging ? staging.get() : to);
        if (pending->twin) copy_on_device(queue, {*pending->twin, 0, by_rows_}, place_, region_);
      },
      [unstaging = between(by_rows_, on_bus_), to, staging, pending, kept = pinned,
       then = std::move(then)] {
        if (pending->is_cancelled) return;
        if (staging) copy_on_host(to, staging.get(), unstaging);
        if (then) then();
      });
  pending->marker = point->marker;
  pending->point = point->number;
  add_download({stream_.shared_device(), pending});
  return {std::move(point), pending};
}

std::span<const std::byte> Transfer::host_side(const void* start) const {
  return {static_cast<const std::byte*>(start), bytes_in(region_)};
}

StridedCopy Transfer::between(const Strides& to, const Strides& from) const {
  return {region_.extent.axes, region_.element_size, to, from};
}

bool Transfer::is_in_reach(const PinnedAllocation* pinned) const {
  const OpenDevice& device = stream_.device();
  return !reorders() &&
         (device.engine->is_host() || (pinned != nullptr && pinned->device.get() == &device));
}

void Transfer::stage(std::byte* staging, const void* rows) const {
  copy_on_host(staging, rows, between(on_bus_, by_rows_));
}

void Transfer::send(Queue& queue, Write write, const void* from) const {
  for_each_runs(between(region_.stride, on_bus_),
                [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                  (queue.*write)(place_.memory, place_.offset + to_offset,
                                 static_cast<const std::byte*>(from) + from_offset, runs);
                });
}

void Transfer::receive(Queue& queue, void* to) const {
  for_each_runs(between(on_bus_, region_.stride),
                [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                  queue.read(static_cast<std::byte*>(to) + to_offset, place_.memory,
                             place_.offset + from_offset, runs);
                });
}

Downloads Transfer::settle_downloads(const void* from, bool reads_in_order) const {
  Downloads downloads = downloads_into(host_side(from));
  const auto is_own = [&](const auto& download) {
    return download.device == stream_.shared_device();
  };
  const auto has_twin = [&](const auto& download) { return is_own(download) && download->twin; };
  if (std::ranges::all_of(downloads, has_twin) && Recorder::of(stream_) == nullptr) {
    return downloads;
  }
  for (const auto& download : downloads) {
    if (download->is_staged || !reads_in_order || !is_own(download)) {
      download->wait();
    } else {
      stream_.submit_now([&](Queue& queue) { queue.wait_for(*download->marker); });
    }
  }
  return {};
}

void Transfer::upload_with_twins(const void* from, const Downloads& downloads) const {
  const std::span<const std::byte> source = host_side(from);
  const Storage rows = stream_.allocate(source.size(), false);
  stream_.submit([&](Queue& queue) {
    queue.write(*rows.memory, 0, source.data(), {source.size()});
    for (const auto& download : downloads) {
      const std::span<const std::byte> part = overlap_of(download->to, source);
      queue.copy(*rows.memory, static_cast<std::size_t>(part.data() - source.data()),
                 *download->twin, static_cast<std::size_t>(part.data() - download->to.data()),
                 {part.size()});
    }
    copy_on_device(queue, place_, {*rows.memory, 0, by_rows_}, region_);
  });
}

void Transfer::wait_for_staged_downloads(const void* to) const {
  for (const auto& download : downloads_into(host_side(to))) {
    if (download->is_staged) download->wait();
  }
}

/// Null where the device reads pinned memory in its own order, or has no room.
std::shared_ptr<Memory> Transfer::allocate_twin() const {
  const Engine& engine = *stream_.device().engine;
  if (engine.is_host() || engine.queues_overlap()) return nullptr;
  try {
    return stream_.allocate(bytes_in(region_), false).memory;
  } catch (const OutOfMemory&) {
    return nullptr;
  }
}

}  // namespace kiln::runtime
