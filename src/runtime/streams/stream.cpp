#include "runtime/streams/stream.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>

#include "image/launch_abi.hpp"
#include "kiln/error.hpp"
#include "runtime/kernels/fault.hpp"
#include "runtime/kernels/print_buffer.hpp"
#include "runtime/profiling/profiler.hpp"
#include "runtime/streams/buffer_users.hpp"
#include "runtime/streams/self_checks.hpp"
#include "runtime/tasks/event_loop.hpp"

namespace kiln::runtime {
namespace {

/// Unless a wait has told the program already that the device has failed.
void print_unheard_error(const OpenDevice& device) {
  if (!device.has_failed) pass_on_or_print(std::current_exception());
}

std::optional<std::string> describe(const FaultRecord& fault, KernelCache& kernels) {
  if (fault.site_plus_one == 0) return {};
  const Variant& variant = kernels.numbered(fault.kernel);
  const std::string cause =
      describe_site(variant.code->sites.at(fault.site_plus_one - 1), fault.operands);
  return describe_fault(variant.kernel.image.name, fault.thread, variant.rank, cause);
}

/// What a stream's queued work needs, after the stream.
struct Remains {
  std::shared_ptr<OpenDevice> device;
  std::shared_ptr<Timeline> timeline;
  std::unique_ptr<Queue> queue;
  std::unique_ptr<Memory> fault_record;
  Checkpoint end;
};

Task<> finish_work(Remains remains) {
  co_await Reached{{}, *remains.end.marker};
  try {
    remains.end.marker->wait();
    remains.timeline->pass(remains.end.number);
    remains.timeline->note_awaited(remains.end.number);
  } catch (const std::exception&) {
    remains.timeline->abandon();
    print_unheard_error(*remains.device);
  }
}

}  // namespace

Launch launch_of(const Variant& variant, const Extent& extent, std::span<std::byte> arguments,
                 std::uint64_t fault_record) {
  const targets::Code& code = *variant.code;
  const Extent covered = code.tiling.extent.value_or(extent);
  const LaunchHeader header{covered, {}, code.sites.empty() ? 0 : fault_record, variant.number, 0};
  const std::uint32_t offset = variant.kernel.image.layout.header_offset();
  std::memcpy(&arguments[offset], &header, offsetof(LaunchHeader, dynamic_shared_bytes));
  if (!code.divisors.divisors.empty()) code.divisors.write_reciprocals(arguments);
  return {*variant.program,
          covered,
          variant.group,
          arguments,
          offset,
          variant.over_groups,
          variant.dynamic_shared_bytes};
}

std::shared_ptr<Stream> Stream::create(const std::shared_ptr<OpenDevice>& device,
                                       std::unique_ptr<Queue> queue) {
  if (!queue) queue = device->engine->create_queue();
  auto stream = make_shared_in_process<Stream>(device, std::move(queue));
  if constexpr (!in_page) finish_at_exit(stream, [&own = *stream] { own.finish_for_exit(); });
  return stream;
}

Stream::Stream(std::shared_ptr<OpenDevice> device, std::unique_ptr<Queue> queue)
    : device_(std::move(device)), queue_(profiled(std::move(queue), device_->profiler.get())) {
  ++device_->stream_count;
  progress_->refresh_with([this] { refresh_progress(); });
}

Stream::~Stream() {
  progress_->refresh_with({});
  --device_->stream_count;
  Moment end = now();
  try {
    end.point = can_block() ? drain() : leave_work_to_a_task();
  } catch (const std::exception&) {
    timeline_->abandon();
    timeline_->note_awaited(end.point);
    print_unheard_error(*device_);
  }
  device_->ended_streams.add(end, past_.get());
}

Timeline::Number Stream::leave_work_to_a_task() {
  const Checkpoint end = add_point({});
  finish_work({device_, timeline_, std::move(queue_), std::move(fault_record_), end});
  return end.number;
}

std::unique_lock<std::mutex> Stream::begin_submission() {
  device_->check_takes_work();
  std::unique_lock lock(mutex_);
  device_->clearing.catch_up(*queue_, clearings_seen_);
  // The lock keeps other writers out, and an atomic addition would cost as much as the lock.
  progress_->submitted.store(progress_->submitted + 1, std::memory_order_release);
  return lock;
}

void Stream::refresh_progress() {
  const std::unique_lock lock(mutex_, std::try_to_lock);  // Its holder may be in a long wait.
  if (!lock || (probe_ && !probe_->is_reached())) return;
  progress_->done = std::max(progress_->done.load(), probe_number_);
  probe_ = queue_->mark();
  probe_number_ = progress_->submitted;
}

Storage Stream::allocate(std::size_t bytes, bool zeroed) {
  Recorder* recorder = bytes == 0 ? nullptr : Recorder::of(*this);
  return recorder != nullptr ? recorder->allocate(bytes, zeroed) : allocate_now(bytes, zeroed);
}

Storage Stream::allocate_now(std::size_t bytes, bool zeroed) {
  if (bytes == 0) return {};
  if (Packer* packer = device_->engine->packer()) packer->tidy();
  const auto lease = std::make_shared<Lease>(*this, bytes);
  if (zeroed) lease->clear(*this, bytes);
  return {{lease, &lease->memory()}, lease.get()};
}

Allocation Stream::make_buffer(Storage storage, std::size_t bytes) {
  return {device_, std::move(storage.memory), bytes,
          std::make_shared<BufferUsers>(*this, storage.lease)};
}

std::shared_ptr<const Past> Stream::past() {
  const std::lock_guard lock(past_mutex_);
  return past_;
}

bool Stream::follows(const Moment& moment) {
  if (moment.timeline == timeline_) return true;
  for (const auto& earlier : {past(), device_->ended_streams.past()}) {
    if (earlier && earlier->covers(moment)) return true;
  }
  return false;
}

void Stream::wait_for(const Checkpoint& point) {
  submit([&](Queue& queue) {
    queue.wait_for(*point.marker);
    follow(point.moment(), point.past.get());
  });
}

void Stream::follow(const Moment& moment, const Past* its_past) {
  const std::lock_guard lock(past_mutex_);
  past_ = Past::joined(past_.get(), its_past, moment, timeline_.get());
}

void Stream::throw_first_fault(Timeline::Number point, const Past* past, const Wait& wait) const {
  // The earliest work first, since its fault may be the cause of a later one.
  if (past != nullptr) past->throw_first_fault(wait);
  if (const auto ended = device_->ended_streams.past()) {
    ended->pass();
    ended->throw_first_fault(wait);
  }
  timeline_->faults().throw_first(point, wait);
}

void Stream::replace_queue(std::unique_ptr<Queue> queue) noexcept {
  const std::lock_guard lock(mutex_);
  drain_or_print();
  queue_ = profiled(std::move(queue), device_->profiler.get());
}

void Stream::finish_for_exit() noexcept {
  // A thread that holds the lock is in a call of its own, which may be the one that exits.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || (device_->forks != fork_count() && !device_->engine->is_host())) return;
  drain_or_print();
  timeline_->faults().print_unheard();
}

void Stream::drain_or_print() noexcept {
  try {
    drain();
  } catch (const std::exception&) {
    print_unheard_error(*device_);
    device_->has_failed = true;
  }
}

void Stream::prepare(Variant& variant) {
  device_->kernels.program(variant);
  if ((variant.needs.self_checks & ~self_checks_) == 0) return;
  const int due = variant.needs.self_checks & ~self_checks_.fetch_or(variant.needs.self_checks);
  for (const SelfCheck check : {SelfCheck::float_pairs, SelfCheck::order_between_groups}) {
    if ((due & static_cast<int>(check)) != 0) launch_self_check(*this, check, variant.kernel);
  }
}

void Stream::launch(Variant& variant, const Extent& extent, std::span<std::byte> arguments) {
  prepare(variant);
  Reports reports;
  reports.add(variant);
  submit_kernels(reports, [&](Queue& queue, std::uint64_t fault_record) {
    queue.launch(launch_of(variant, extent, arguments, fault_record));
  });
}

std::uint64_t Stream::expect(Reports reports) {
  if (!reports.has_sites) return 0;
  const std::uint64_t record = fault_record_address(reports.prints);
  may_have_trapped_ = true;
  may_have_printed_ |= reports.prints;
  return record;
}

std::uint64_t Stream::fault_record_address(bool with_print_buffer) {
  if (!fault_record_ || (with_print_buffer && !has_print_buffer_)) {
    const std::size_t bytes = sizeof(FaultRecord) + (with_print_buffer ? print_buffer_bytes : 0);
    auto memory = MemoryPool::making_room([&] { return device_->engine->allocate(bytes); });
    queue_->unprofiled().zero(*memory, 0, bytes);
    if (fault_record_)
      queue_->unprofiled().copy(*memory, 0, *fault_record_, 0, {sizeof(FaultRecord)});
    fault_record_ = std::move(memory);
    has_print_buffer_ = with_print_buffer;
  }
  return fault_record_->address();
}

std::shared_ptr<std::byte> Stream::take_prints() {
  if (!may_have_printed_) return nullptr;
  auto copy = device_->staging.take(print_buffer_bytes);
  queue_->unprofiled().read(copy.get(), *fault_record_, sizeof(FaultRecord), {print_buffer_bytes});
  queue_->unprofiled().zero(*fault_record_, sizeof(FaultRecord), print_buffer_bytes);
  may_have_printed_ = false;
  return copy;
}

void Stream::wait(const Wait& started) {
  device_->pool.shed();  // A program may go on for long with no allocation.
  try {
    const std::shared_ptr<const Past> earlier = past();
    throw_first_fault(drain(), earlier.get(), started);
  } catch (const DeviceError&) {
    device_->has_failed = true;
    throw;
  }
}

Timeline::Number Stream::drain() {
  const auto prints = take_prints();
  FaultRecord fault{};
  if (std::exchange(may_have_trapped_, false)) {
    queue_->unprofiled().read(reinterpret_cast<std::byte*>(&fault), *fault_record_, 0,
                              {sizeof fault});
  }
  queue_->wait();
  const std::shared_ptr<const Past> earlier = past();
  if (earlier) earlier->pass();
  const bool trapped = fault.site_plus_one != 0;
  if (trapped) queue_->unprofiled().zero(*fault_record_, 0, sizeof fault);
  const Timeline::Number point =
      timeline_->add_passed(trapped ? describe(fault, device_->kernels) : queue_->take_fault());
  timeline_->note_awaited(point);
  if (earlier) earlier->note_awaited();
  progress_->done = progress_->submitted.load();
  if (prints) write_prints(prints.get(), device_->kernels);  // After those of earlier points.
  return point;
}

std::shared_ptr<const Checkpoint> Stream::mark(std::function<void()> then) {
  Checkpoint point = add_point(std::move(then));
  point.stream = shared_from_this();
  return make_shared_in_process<const Checkpoint>(std::move(point));
}

Checkpoint Stream::add_point(std::function<void()> then) {
  std::shared_ptr<std::byte> record;
  if (may_have_trapped_) {
    record = device_->staging.take(sizeof(FaultRecord));
    queue_->unprofiled().read(record.get(), *fault_record_, 0, {sizeof(FaultRecord)});
    queue_->unprofiled().zero(*fault_record_, 0, sizeof(FaultRecord));
    may_have_trapped_ = false;
  }
  auto duty = [&kernels = device_->kernels, record, prints = take_prints(), then = std::move(then),
               message = queue_->take_fault(), progress = progress_,
               number = progress_->submitted.load()] {
    progress->done = number;
    if (then) then();
    if (prints) write_prints(prints.get(), kernels);
    if (!record) return message;
    FaultRecord fault{};
    std::memcpy(&fault, record.get(), sizeof fault);
    return describe(fault, kernels);
  };
  const std::shared_ptr<const Marker> marker = queue_->mark();
  const std::shared_ptr<const Past> earlier = past();
  return {nullptr, marker, timeline_->add(marker, earlier, std::move(duty)), earlier};
}

}  // namespace kiln::runtime
