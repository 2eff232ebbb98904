#include "runtime/copies/peer_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/copies/transfer.hpp"
#include "runtime/memory/arrivals.hpp"
#include "runtime/memory/host_memory.hpp"
#include "runtime/tasks/event_loop.hpp"

namespace kiln::runtime {
namespace {

// Long enough that a bus runs at full speed, and short enough that both buses soon have work.
constexpr std::int64_t piece_bytes = 4 << 20;

// One is being read and one written, and a third takes up the slack.
constexpr std::size_t pieces_in_flight = 3;

struct Box {
  Extent start;
  Extent extent;
};

/// Cuts across the axis of the longest steps, so that a piece lies together in the source.
void cut_into_pieces(const Box& box, const detail::Region& source, std::vector<Box>& pieces) {
  const auto step = [&](std::size_t axis) {
    return box.extent[axis] > 1 ? source.stride[axis] : 0;
  };
  const auto axis = std::ranges::max({0U, 1U, 2U}, {}, step);
  const std::int64_t bytes = box.extent[0] * box.extent[1] * box.extent[2] *
                             static_cast<std::int64_t>(source.element_size);
  if (bytes <= piece_bytes || box.extent[axis] == 1) return pieces.push_back(box);

  const std::int64_t slices = std::max<std::int64_t>(1, piece_bytes / (bytes / box.extent[axis]));
  for (std::int64_t done = 0; done < box.extent[axis]; done += slices) {
    Box part = box;
    part.start[axis] += done;
    part.extent[axis] = std::min(slices, box.extent[axis] - done);
    cut_into_pieces(part, source, pieces);
  }
}

/// A box of one side. It crosses the bus without gaps, in the order that it has on its device.
struct Part {
  Part(const CopyEnd& end, const Box& box) : memory(*end.buffer->memory), region(end.region) {
    region.extent.axes = box.extent;
    for (std::size_t axis = 0; axis < box.start.size(); ++axis) {
      region.origin.offset +=
          box.start[axis] * region.stride[axis] * static_cast<std::int64_t>(region.element_size);
    }
    on_bus = dense_strides(box.extent, region.stride);
  }

  void read(Queue& queue, std::byte* to) const {
    for_each_runs(between(on_bus, region.stride),
                  [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                    queue.read(to + to_offset, memory, start() + from_offset, runs);
                  });
  }

  void write(Queue& queue, decltype(&Queue::write) how, const std::byte* from) const {
    for_each_runs(between(region.stride, on_bus),
                  [&](std::size_t to_offset, std::size_t from_offset, const Runs& runs) {
                    (queue.*how)(memory, start() + to_offset, from + from_offset, runs);
                  });
  }

  std::size_t start() const { return static_cast<std::size_t>(region.origin.offset); }
  StridedCopy between(const Strides& to, const Strides& from) const {
    return {region.extent.axes, region.element_size, to, from};
  }

  Memory& memory;
  detail::Region region;
  Strides on_bus;
};

/// Moves pieces through pinned memory, and writes one while the source reads the next. Memory is
/// pinned for one driver only. The source's driver pins it, unless the source is the host, which
/// needs none pinned.
class StagedCopy final : public Arrival {
 public:
  StagedCopy(CopyEnd to, CopyEnd from, std::size_t most_in_flight)
      : to_(std::move(to)), from_(std::move(from)), most_in_flight_(most_in_flight) {
    cut_into_pieces({{}, from_.region.extent.axes}, from_.region, boxes_);
    start_reads();
  }

  std::shared_ptr<const Marker> advance() override {
    const std::lock_guard lock(mutex_);
    for (start_reads(); !reads_.empty() || started_ < boxes_.size(); start_reads()) {
      const auto next = reads_.empty() ? writes_.front() : reads_.front().done;
      // The share is of the whole checkpoint, which keeps the marker's engine open.
      if (!next->is_reached()) return {next, next->marker.get()};
      next->marker->wait();  // This throws if the device has failed.
      reads_.empty() ? writes_.pop_front() : write_first();
    }
    to_.buffer->users->note_use(*to_.stream);
    // An event that was recorded after the copy was queued does not cover these writes.
    to_.buffer->users->lead_guests(*to_.stream);
    return nullptr;
  }

  const std::shared_ptr<const Checkpoint>& latest_read() const { return latest_read_; }

 private:
  struct Read {
    Box box;
    std::shared_ptr<std::byte> staging;
    std::shared_ptr<const Checkpoint> done;
  };

  bool is_pinned_by_target() const { return from_.stream->device().engine->is_host(); }

  std::shared_ptr<std::byte> take_staging(const Part& part) const {
    const CopyEnd& owner = is_pinned_by_target() ? to_ : from_;
    return owner.stream->device().staging.take(bytes_in(part.region));
  }

  void start_reads() {
    while (started_ < boxes_.size() && reads_.size() + writes_.size() < most_in_flight_) {
      const Part source(from_, boxes_[started_]);
      const auto staging = take_staging(source);
      latest_read_ = from_.stream->submit_and_record(
          [&](Queue& queue) { source.read(queue, staging.get()); },
          [kept = is_pinned_by_target() ? nullptr : staging] { /* It only keeps it. */ });
      reads_.push_back({boxes_[started_++], staging, latest_read_});
    }
  }

  void write_first() {
    const Read read = std::move(reads_.front());
    reads_.pop_front();
    const Part target(to_, read.box);
    const auto staging = in_order_of(target, Part(from_, read.box), read.staging);
    // A recording that has begun since must not take the write, and allows no marker.
    if (!is_pinned_by_target() || Recorder::of(*to_.stream) != nullptr) {
      return to_.stream->submit_now(
          [&](Queue& queue) { target.write(queue, &Queue::write, staging.get()); });
    }
    writes_.push_back(to_.stream->submit_and_record(
        [&](Queue& queue) { target.write(queue, &Queue::write_pinned, staging.get()); },
        [staging] { /* It only keeps it. */ }));
  }

  std::shared_ptr<std::byte> in_order_of(const Part& target, const Part& source,
                                         const std::shared_ptr<std::byte>& staging) const {
    if (target.on_bus == source.on_bus) return staging;
    auto reordered = take_staging(target);
    copy_on_host(reordered.get(), staging.get(), target.between(target.on_bus, source.on_bus));
    return reordered;
  }

  const CopyEnd to_, from_;  ///< First, since they keep the devices that own the staging.
  const std::size_t most_in_flight_;
  std::vector<Box> boxes_;

  std::mutex mutex_;
  std::size_t started_ = 0;
  std::deque<Read> reads_;
  std::shared_ptr<const Checkpoint> latest_read_;
  std::deque<std::shared_ptr<const Checkpoint>> writes_;  ///< That may still hold staging.
};

bool is_direct(const CopyEnd& to, const CopyEnd& from) {
  const OpenDevice& target = to.stream->device();
  const OpenDevice& source = from.stream->device();
  return target.description.backend() == source.description.backend() &&
         target.engine->connect_to(*source.engine);
}

/// The target's queue does the work, and each queue waits for the other.
void copy_directly(const CopyEnd& to, const CopyEnd& from) {
  const EndUse target(to, Action::Kind::write);
  to.stream->wait_for(*from.stream->record());
  std::unique_ptr<Marker> marker;
  to.stream->submit_now([&](Queue& queue) {
    copy_on_device(queue, place_of(to.region, *to.buffer->memory),
                   place_of(from.region, *from.buffer->memory), from.region);
    marker = queue.mark();
  });
  from.stream->submit_now([&](Queue& queue) { queue.wait_for(*marker); });
  target.finish();
}

void check_not_recorded(const CopyEnd& to, const CopyEnd& from) {
  if (Recorder::of(*to.stream) != nullptr || Recorder::of(*from.stream) != nullptr) {
    refuse_to_record("A copy between accelerators");
  }
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> arrive(detail::StartWhenAwaited /*tag*/, CopyEnd to, Wait wait) {
  while (const auto next = advance_arrivals(to.buffer->memory.get())) {
    co_await Reached{{}, *next};
  }
  const auto end = to.stream->record();
  co_await Reached{{}, *end->marker};
  end->wait(wait);
}

}  // namespace

void copy_between(const CopyEnd& to, const CopyEnd& from) {
  require_blocking({"A copy between accelerators", "copy_async()"});
  check_not_recorded(to, from);
  const Wait wait;
  const EndUse source(from, Action::Kind::read);
  if (is_direct(to, from)) {
    copy_directly(to, from);
    return source.finish();
  }
  const EndUse target(to, Action::Kind::write);
  StagedCopy copy(to, from, pieces_in_flight);
  while (const auto next = copy.advance()) next->wait();
  target.finish();
  copy.latest_read()->wait(wait);
}

Task<> copy_between_async(const CopyEnd& to, const CopyEnd& from) {
  check_not_recorded(to, from);
  const EndUse source(from, Action::Kind::read);
  if (is_direct(to, from)) {
    copy_directly(to, from);
    source.finish();
    return wait_async(to.stream->record());
  }
  const EndUse target(to, Action::Kind::write, BufferUse::Arrivals::left_under_way);
  // All reads are queued now, ahead of whatever overwrites the source.
  const auto copy = std::make_shared<StagedCopy>(to, from, SIZE_MAX);
  source.finish();
  to.stream->follow(copy->latest_read()->moment(), copy->latest_read()->past.get());
  target.finish();
  add_arrival(to.stream->device(), *to.buffer->memory, copy);
  advance_arrivals(to.buffer->memory.get());
  return arrive({}, to, {});
}

}  // namespace kiln::runtime
