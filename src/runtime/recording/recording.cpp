#include "runtime/recording/recording.hpp"

#include <algorithm>
#include <utility>

#include "kiln/error.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "runtime/streams/buffer_use.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

/// `target` is a Queue or a Graph.
void give_to(auto& target, const Recording::Step& step, std::uint64_t fault_record) {
  if (const auto* kernel = std::get_if<Recording::LaunchStep>(&step)) {
    target.launch(launch_of(*kernel->variant, kernel->extent, kernel->arguments, fault_record));
  } else if (const auto* copy = std::get_if<Recording::CopyStep>(&step)) {
    target.copy(*copy->to, copy->to_offset, *copy->from, copy->from_offset, copy->runs);
  } else if (const auto* zero = std::get_if<Recording::ZeroStep>(&step)) {
    target.zero(*zero->memory, zero->offset, zero->bytes);
  }
}

}  // namespace

class Recording::Hold {
 public:
  explicit Hold(Recording& recording) : held_(recording.held_) {
    for (const OutsideBuffer& buffer : recording.outside_buffers_) {
      held_.push_back({buffer.handle, find_live_buffer(buffer.handle)});
      if (held_.back().allocation) continue;
      held_.clear();
      throw InvalidArgument(
          format("a recording uses a buffer of {} bytes that has been freed. Keep the buffers that "
                 "were allocated outside it for as long as it is replayed, or record it again",
                 buffer.bytes));
    }
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { held_.clear(); }

 private:
  std::vector<SoughtBuffer>& held_;
};

Recording::Recording(std::shared_ptr<Stream> stream, std::size_t value_bytes)
    : stream_(std::move(stream)), latest_values_(value_bytes) {
  if (value_bytes == 0) return;
  values_handle_ = add_own_buffer(value_bytes, true);
  values_memory_ = find_buffer(values_handle_)->memory.get();
}

Recording::~Recording() {
  stretches_.clear();
  std::ranges::for_each(own_buffers_, remove_buffer);
}

std::uint64_t Recording::add_own_buffer(std::size_t bytes, bool holds_parameters) {
  Allocation buffer = stream_->make_buffer(stream_->allocate_now(bytes, true), bytes);
  buffer.holds_parameters = holds_parameters;
  return own_buffers_.emplace_back(add_buffer(std::move(buffer)));
}

void Recording::add_outside_buffer(std::uint64_t handle, const Allocation& buffer) {
  outside_buffers_.push_back({handle, buffer.bytes});
}

void Recording::add_touches(std::span<const Touch> touches) {
  touches_.insert(touches_.end(), touches.begin(), touches.end());
}

std::span<std::byte> Recording::keep(std::span<const std::byte> bytes, std::size_t alignment) {
  auto* start = static_cast<std::byte*>(argument_space_.allocate(bytes.size(), alignment));
  return {start, std::ranges::copy(bytes, start).out};
}

void Recording::add_step(const Step& step) {
  Stretch& stretch = stretches_.back();
  if (const auto* launch = std::get_if<LaunchStep>(&step)) {
    stretch.reports.add(*launch->variant);
    const Packer* packer = stream_->device().engine->packer();
    if (packer != nullptr && !stretch.moves_seen) stretch.moves_seen = packer->moves();
  }
  stretch.steps.push_back(step);
}

void Recording::add_transfer(std::function<void()> start) {
  stretches_.back().transfer = std::move(start);
  stretches_.emplace_back();
}

void Recording::finish() {
  const Hold hold(*this);
  for (Stretch& stretch : stretches_) {
    // A profile times each step alone.
    if (stretch.steps.empty() || stream_->device().profiler) continue;
    stream_->submit_kernels(stretch.reports, [&](Queue&, std::uint64_t fault_record) {
      build_graph(stretch, fault_record);
    });
  }
}

void Recording::build_graph(Stretch& stretch, std::uint64_t fault_record) {
  std::unique_ptr<Graph> graph = stream_->device().engine->create_graph();
  if (!graph) return;
  for (const Step& step : stretch.steps) give_to(*graph, step, fault_record);
  graph->finish();
  stretch.graph = std::move(graph);
  stretch.fault_record = fault_record;
}

void Recording::replay(std::span<const std::byte> values) {
  if (Recorder::of(*stream_) != nullptr) {
    throw InvalidArgument(
        "a replay cannot be recorded. Call the function that its recording was made from instead");
  }
  const std::lock_guard lock(mutex_);
  stream_->device().check_takes_work();
  const Hold hold(*this);
  const BufferUse use(*stream_, held_, touches_);
  stream_->device().log->write(LogTopic::launch, "a recording is replayed");
  if (!std::ranges::equal(values, latest_values_)) {
    stream_->submit([&](Queue& queue) { queue.write_few(*values_memory_, values); });
    std::ranges::copy(values, latest_values_.begin());
  }
  for (Stretch& stretch : stretches_) {
    if (!stretch.steps.empty()) run(stretch);
    if (stretch.transfer) stretch.transfer();
  }
  use.finish();
}

void Recording::run(Stretch& stretch) {
  std::shared_lock<std::shared_mutex> unmoving;
  if (stretch.moves_seen) {
    Packer& packer = *stream_->device().engine->packer();
    unmoving = packer.hold_still();
    if (packer.moves() != stretch.moves_seen) {
      unmoving.unlock();
      return run_binding_again(stretch);
    }
  }
  stream_->submit_kernels(stretch.reports, [&](Queue& queue, std::uint64_t fault_record) {
    if (stretch.graph) {
      // A stream's record moves when one of its kernels first prints.
      if (fault_record != stretch.fault_record) build_graph(stretch, fault_record);
      return stretch.graph->run(queue);
    }
    const auto give_all = [&] {
      for (const Step& step : stretch.steps) give_to(queue, step, fault_record);
    };
    queue.batch(std::cref(give_all));
  });
}

/// One step at a time, since each launch may move the buffers of the last.
void Recording::run_binding_again(Stretch& stretch) {
  OpenDevice& device = stream_->device();
  std::optional<std::uint64_t> moves_seen;
  for (Step& step : stretch.steps) {
    auto* launch = std::get_if<LaunchStep>(&step);
    if (launch == nullptr) {
      stream_->submit_now([&](Queue& queue) { give_to(queue, step, 0); });
      continue;
    }
    const RegisteredKernel& kernel = launch->variant->kernel;
    LaunchArguments bound(kernel.image.layout, launch->unbound_arguments, launch->alignment,
                          device);
    if (!moves_seen) moves_seen = device.engine->packer()->moves();
    launch->variant =
        &device.kernels.find(kernel, *launch->variant, bound, KernelCache::Purpose::launch);
    std::ranges::copy(bound.bytes().first(kernel.image.layout.size), launch->arguments.begin());
    stream_->launch(*launch->variant, launch->extent, launch->arguments);
    stretch.reports.add(*launch->variant);
  }
  stretch.moves_seen = moves_seen;
}

}  // namespace kiln::runtime
