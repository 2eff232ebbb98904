#include "runtime/streams/stream.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>

#include "image/launch_abi.hpp"
#include "kiln/error.hpp"
#include "runtime/copies/arrivals.hpp"
#include "runtime/devices/float_pair_check.hpp"
#include "runtime/kernels/fault.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "runtime/kernels/print_buffer.hpp"
#include "runtime/memory/lease.hpp"
#include "runtime/profiling/profiler.hpp"
#include "runtime/tasks/event_loop.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

void log_unheard(const OpenDevice& device, const std::exception& error) {
  device.log->write(LogTopic::launch, format("nothing waited for this error: {}", error.what()));
}

std::optional<std::string> describe(const FaultRecord& fault, KernelCache& kernels) {
  if (fault.site_plus_one == 0) return {};
  const Variant& variant = kernels.numbered(fault.kernel);
  const std::string cause =
      describe_site(variant.sites.at(fault.site_plus_one - 1), fault.operands);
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
    if (const auto fault = remains.timeline->take_fault(remains.end.number)) {
      throw KernelFault(*fault);
    }
  } catch (const std::exception& error) {
    log_unheard(*remains.device, error);
  }
}

}  // namespace

Launch launch_of(const Variant& variant, const Extent& extent, std::span<std::byte> arguments,
                 std::uint64_t fault_record) {
  const LaunchHeader header{
      extent, {}, variant.sites.empty() ? 0 : fault_record, variant.number, 0};
  const std::uint32_t offset = header_offset(variant.kernel.image.layout.size);
  std::memcpy(&arguments[offset], &header, offsetof(LaunchHeader, dynamic_shared_bytes));
  return {*variant.program,
          extent,
          variant.group,
          arguments,
          offset,
          variant.over_groups,
          variant.dynamic_shared_bytes};
}

Stream::Stream(const std::shared_ptr<OpenDevice>& device)
    : Stream(device, device->engine->create_queue()) {}

Stream::Stream(std::shared_ptr<OpenDevice> device, std::unique_ptr<Queue> queue)
    : device_(std::move(device)), queue_(profiled(std::move(queue), device_->profiler.get())) {
  ++device_->stream_count;
  progress_->refresh_with([this] { refresh_progress(); });
}

Stream::~Stream() {
  progress_->refresh_with({});
  --device_->stream_count;
  try {
    can_block() ? wait() : leave_work_to_a_task();
  } catch (const std::exception& error) {
    log_unheard(*device_, error);
  }
}

void Stream::leave_work_to_a_task() {
  Checkpoint end = add_point({});
  finish_work(
      {device_, std::move(timeline_), std::move(queue_), std::move(fault_record_), std::move(end)});
}

std::unique_lock<std::mutex> Stream::take_turn() {
  std::unique_lock lock(mutex_);
  device_->clearing.catch_up(*queue_, clearings_seen_);
  // The lock keeps other writers out, and an atomic addition would cost as much as the lock.
  progress_->given.store(progress_->given + 1, std::memory_order_release);
  return lock;
}

void Stream::refresh_progress() {
  const std::unique_lock lock(mutex_, std::try_to_lock);  // Its holder may be in a long wait.
  if (!lock || (probe_ && !probe_->is_reached())) return;
  progress_->done = std::max(progress_->done.load(), probe_turn_);
  probe_ = queue_->mark();
  probe_turn_ = progress_->given;
}

Allocation Stream::allocate(std::size_t bytes, bool zeroed) {
  Recorder* recorder = bytes == 0 ? nullptr : Recorder::of(*this);
  return recorder != nullptr ? recorder->allocate(bytes, zeroed) : allocate_now(bytes, zeroed);
}

Allocation Stream::allocate_now(std::size_t bytes, bool zeroed) {
  if (bytes == 0) return {device_, nullptr, 0};
  if (Packer* packer = device_->engine->packer()) packer->tidy();
  const auto lease = std::make_shared<Lease>(*this, bytes);
  if (zeroed) lease->clear(*this, bytes);
  return {device_, {lease, &lease->memory()}, bytes, lease.get(), false, weak_from_this()};
}

void Stream::use(const Allocation& buffer) {
  if (Recorder* recorder = Recorder::of(*this)) {
    recorder->use(buffer);
  } else if (buffer.holds_parameters) {
    refuse_parameter();
  }
  finish_arrivals(buffer.memory.get());
  if (buffer.lease != nullptr) buffer.lease->admit(*this);
}

void Stream::replace_queue(std::unique_ptr<Queue> queue) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    drain();
  } catch (const std::exception& error) {
    log_unheard(*device_, error);
  }
  queue_ = profiled(std::move(queue), device_->profiler.get());
}

void Stream::prepare(Variant& variant) {
  device_->kernels.program(variant);
  if (variant.uses_float_pairs && !has_checked_float_pairs_.exchange(true)) check_float_pairs();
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

/// It is queued like any kernel, so nothing blocks, and a failure comes before any wrong result.
void Stream::check_float_pairs() {
  const RegisteredKernel& kernel = float_pair_check();
  const ArgumentLayout& layout = kernel.image.layout;
  LaunchArguments arguments(layout, float_pair_check_arguments(), layout.alignment, *device_);
  const Extent one{1, 1, 1};
  const LaunchShape shape{1, device_->engine->group_for(one)};
  launch(device_->kernels.find(kernel, shape, arguments, KernelCache::Purpose::launch), one,
         arguments.bytes());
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

void Stream::wait() {
  device_->pool.shed();  // A program may go on for long with no allocation.
  if (const auto fault = timeline_->take_fault(drain())) throw KernelFault(*fault);
}

Timeline::Number Stream::drain() {
  const auto prints = take_prints();
  FaultRecord fault{};
  if (std::exchange(may_have_trapped_, false)) {
    queue_->unprofiled().read(reinterpret_cast<std::byte*>(&fault), *fault_record_, 0,
                              {sizeof fault});
  }
  queue_->wait();
  const bool trapped = fault.site_plus_one != 0;
  if (trapped) queue_->unprofiled().zero(*fault_record_, 0, sizeof fault);
  const Timeline::Number point =
      timeline_->add_passed(trapped ? describe(fault, device_->kernels) : queue_->take_fault());
  progress_->done = progress_->given.load();
  if (prints) write_prints(prints.get(), device_->kernels);  // After those of earlier points.
  return point;
}

std::shared_ptr<const Checkpoint> Stream::mark(std::function<void()> then) {
  Checkpoint point = add_point(std::move(then));
  point.stream = shared_from_this();
  return std::make_shared<const Checkpoint>(std::move(point));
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
               turn = progress_->given.load()] {
    progress->done = turn;
    if (then) then();
    if (prints) write_prints(prints.get(), kernels);
    if (!record) return message;
    FaultRecord fault{};
    std::memcpy(&fault, record.get(), sizeof fault);
    return describe(fault, kernels);
  };
  const std::shared_ptr<const Marker> marker = queue_->mark();
  return {nullptr, marker, timeline_->add(marker, std::move(duty))};
}

}  // namespace kiln::runtime
