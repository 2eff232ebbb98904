#include "backends/webgpu/native/wgpu.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <deque>
#include <thread>
#include <utility>

#include "backends/webgpu/native/batch.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::webgpu {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// wgpu-native keeps a copy of each write until it has been submitted and has run.
constexpr std::size_t most_unsubmitted_bytes = 64 << 20;

const WGPUBufferUsage readback_usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst;

struct Pipeline {
  std::vector<Binding> bindings;
  Owned<WGPUBindGroupLayout> layout;
  Owned<WGPUComputePipeline> pipeline;
};

/// A buffer that the host reads. Whichever thread polls the device may settle it.
struct Readback {
  enum class State : std::uint8_t { pending, mapped, failed };

  Owned<WGPUBuffer> buffer;
  std::size_t bytes = 0;
  std::atomic<State> state = State::pending;
  const std::byte* data = nullptr;
};

/// What a callback is given, and deletes.
using Watcher = std::weak_ptr<Readback>;

void settle(void* watcher, bool has_succeeded) {
  const std::unique_ptr<Watcher> owner(static_cast<Watcher*>(watcher));
  if (const auto readback = owner->lock()) {
    readback->state = has_succeeded ? Readback::State::mapped : Readback::State::failed;
  }
}

struct Fence {
  /// The work before it is done when they are all mapped. The last has the timestamp, if any.
  std::vector<std::shared_ptr<Readback>> readbacks;
  bool has_timestamp = false;
  std::size_t error_count = 0;
  /// When it was first seen to be passed, and zero until then.
  Clock::time_point host_time;
};

WGPUBindGroupLayoutEntry layout_entry(const Binding& binding) {
  constexpr std::array types{WGPUBufferBindingType_Uniform, WGPUBufferBindingType_ReadOnlyStorage,
                             WGPUBufferBindingType_Storage};
  WGPUBindGroupLayoutEntry entry{};
  entry.binding = binding.number;
  entry.visibility = WGPUShaderStage_Compute;
  entry.buffer.type = types.at(static_cast<std::size_t>(binding.kind));
  entry.buffer.hasDynamicOffset = binding.kind == Binding::Kind::arguments ? 1 : 0;
  return entry;
}

WGPUBuffer as_buffer(Handle handle) { return static_cast<WGPUBuffer>(handle); }

class Wgpu final : public Gpu {
 public:
  Wgpu(NativeDevice device, bool is_software)
      : device_(std::move(device)),
        time_before_sleeping_(is_software ? 500us : 100ms),
        clock_buffer_(device_.create_buffer(
            sizeof(std::uint64_t), WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc)) {
    if (api_.wgpuDeviceHasFeature(device_.get(), WGPUFeatureName_TimestampQuery) == 0) return;
    const WGPUQuerySetDescriptor descriptor{nullptr, {}, WGPUQueryType_Timestamp, 1};
    device_.check("create a timer", [&] {
      timestamps_ = {api_.wgpuDeviceCreateQuerySet(device_.get(), &descriptor),
                     api_.wgpuQuerySetRelease};
    });
  }

  Handle device() const override { return device_.get(); }
  Handle queue() const override { return batch_.queue(); }

  Object create_buffer(std::uint64_t bytes) override { return allocate(bytes, usage::any); }

  BufferInfo borrow_buffer(Handle handle) override {
    WGPUBuffer buffer = as_buffer(handle);
    if (!device_.has_made(buffer)) {
      throw InvalidArgument(
          "the WGPUBuffer belongs to another device. Create it on the one that native_device "
          "gives, or adopt its device");
    }
    return {share(buffer), api_.wgpuBufferGetSize(buffer),
            static_cast<std::uint32_t>(api_.wgpuBufferGetUsage(buffer))};
  }

  Object create_pipeline(const std::string& name, const std::string& source,
                         std::span<const Binding> bindings) override {
    auto made = std::make_shared<Pipeline>();
    made->bindings.assign(bindings.begin(), bindings.end());
    std::vector<WGPUBindGroupLayoutEntry> entries(bindings.size());
    std::ranges::transform(bindings, entries.begin(), layout_entry);
    const WGPUBindGroupLayoutDescriptor group{nullptr, {}, entries.size(), entries.data()};
    const WGPUShaderSourceWGSL text{{nullptr, WGPUSType_ShaderSourceWGSL}, view_of(source)};
    const WGPUShaderModuleDescriptor shader{&text.chain, view_of(name)};

    device_.check(format("compile kernel '{}'", name), [&] {
      const Owned<WGPUShaderModule> module(
          api_.wgpuDeviceCreateShaderModule(device_.get(), &shader), api_.wgpuShaderModuleRelease);
      WGPUBindGroupLayout group_layout =
          api_.wgpuDeviceCreateBindGroupLayout(device_.get(), &group);
      made->layout = {group_layout, api_.wgpuBindGroupLayoutRelease};
      const WGPUPipelineLayoutDescriptor groups{nullptr, {}, 1, &group_layout};
      const Owned<WGPUPipelineLayout> layout(
          api_.wgpuDeviceCreatePipelineLayout(device_.get(), &groups),
          api_.wgpuPipelineLayoutRelease);
      const WGPUComputePipelineDescriptor pipeline{
          nullptr,
          view_of(name),
          layout.get(),
          {nullptr, module.get(), view_of("main"), 0, nullptr}};
      made->pipeline = {api_.wgpuDeviceCreateComputePipeline(device_.get(), &pipeline),
                        api_.wgpuComputePipelineRelease};
    });
    return made;
  }

  Object create_bind_group(Handle handle, std::span<const BoundRange> ranges) override {
    const Pipeline& pipeline = *static_cast<const Pipeline*>(handle);
    auto made = std::make_shared<BindGroup>();
    made->layout = pipeline.layout;
    for (std::size_t index = 0; index < ranges.size(); ++index) {
      const BoundRange& range = ranges[index];
      WGPUBindGroupEntry& entry = made->entries.emplace_back();
      entry.binding = pipeline.bindings[index].number;
      entry.buffer = range.buffer == nullptr ? batch_.ring() : as_buffer(range.buffer);
      entry.size = range.bytes;
      made->buffers.push_back(share(entry.buffer));
    }
    device_.check("bind a kernel's buffers", [&] { made->group = made->create(device_); });
    return made;
  }

  void dispatch(Handle pipeline, Handle bind_group, std::span<const std::byte> arguments,
                const std::array<std::uint32_t, 3>& groups) override {
    batch_.dispatch(static_cast<const Pipeline*>(pipeline)->pipeline.get(),
                    *static_cast<const BindGroup*>(bind_group), arguments, groups);
  }

  void copy(Handle to, std::uint64_t to_offset, Handle from, std::uint64_t from_offset,
            std::uint64_t bytes) override {
    api_.wgpuCommandEncoderCopyBufferToBuffer(batch_.encoder(), as_buffer(from), from_offset,
                                              as_buffer(to), to_offset, bytes);
  }

  void clear(Handle buffer, std::uint64_t offset, std::uint64_t bytes) override {
    api_.wgpuCommandEncoderClearBuffer(batch_.encoder(), as_buffer(buffer), offset, bytes);
  }

  void write(Handle to, std::uint64_t offset, std::span<const std::byte> bytes) override {
    // A write goes ahead of whatever is not yet submitted.
    if (!batch_.is_empty()) flush();
    device_.check("upload", [&] {
      api_.wgpuQueueWriteBuffer(batch_.queue(), as_buffer(to), offset, bytes.data(), bytes.size());
    });
    unsubmitted_bytes_ += bytes.size();
    if (unsubmitted_bytes_ > most_unsubmitted_bytes) flush();
  }

  Object read(Handle from, std::uint64_t offset, std::uint64_t bytes) override {
    auto readback = std::make_shared<Readback>();
    readback->buffer = allocate(bytes, readback_usage);
    readback->bytes = bytes;
    copy(readback->buffer.get(), 0, from, offset, bytes);
    return unmapped_.emplace_back(std::move(readback));
  }

  void fetch(Handle copy, std::size_t offset, std::span<std::byte> to) override {
    auto& readback = *static_cast<Readback*>(copy);
    if (readback.state != Readback::State::mapped) {
      throw DeviceError("WebGPU could not bring a download to the host");
    }
    if (readback.data == nullptr) {
      readback.data = static_cast<const std::byte*>(
          api_.wgpuBufferGetConstMappedRange(readback.buffer.get(), 0, readback.bytes));
    }
    std::memcpy(to.data(), readback.data + offset, to.size());
  }

  void flush() override {
    batch_.submit();
    unsubmitted_bytes_ = 0;
  }

  bool has_clock() const override { return timestamps_ != nullptr; }

  Object fence(bool is_timed) override {
    auto made = std::make_shared<Fence>();
    made->has_timestamp = is_timed && timestamps_;
    if (made->has_timestamp) {
      write_timestamp();
      read(clock_buffer_.get(), 0, sizeof(std::uint64_t));
    }
    flush();
    made->readbacks = std::exchange(unmapped_, {});
    for (const auto& readback : made->readbacks) start_mapping(readback);
    if (!made->has_timestamp) made->readbacks.push_back(await_queue());
    made->error_count = error_count();
    return fences_ahead_.emplace_back(std::move(made));
  }

  std::optional<Passage> poll(Handle handle) override {
    device_.check_alive();
    pass_fences();
    const Fence& fence = *static_cast<const Fence*>(handle);
    if (fence.host_time == Clock::time_point()) return {};
    device_.probe();  // A loss unmaps everything, and then a fetch would end the process.
    if (!fence.has_timestamp) {
      return Passage{std::chrono::duration<double>(fence.host_time - start_).count(),
                     fence.error_count};
    }
    std::uint64_t ticks = 0;
    fetch(fence.readbacks.back().get(), 0, std::as_writable_bytes(std::span(&ticks, 1)));
    // From the first that is seen, since a double is too coarse for the nanoseconds since 1970.
    if (!first_ticks_) first_ticks_ = ticks;
    const double nanoseconds =
        static_cast<double>(static_cast<std::int64_t>(ticks - *first_ticks_)) *
        api_.wgpuQueueGetTimestampPeriod(batch_.queue());
    return Passage{nanoseconds * 1e-9, fence.error_count};
  }

  /// wgpu-native's own wait would keep other threads from submitting.
  void block_until(const std::function<bool()>& is_done) const override {
    const Clock::time_point start = Clock::now();
    while (!is_done()) {
      const Clock::duration waited = Clock::now() - start;
      if (waited < time_before_sleeping_) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::min<Clock::duration>(waited / 32, 1ms));
      }
    }
  }

  std::size_t error_count() const override { return batch_.failures().size(); }
  void throw_error(std::size_t index) const override { batch_.failures().at(index).raise(); }

 private:
  Owned<WGPUBuffer> share(WGPUBuffer buffer) const {
    api_.wgpuBufferAddRef(buffer);
    return {buffer, api_.wgpuBufferRelease};
  }

  Owned<WGPUBuffer> allocate(std::uint64_t bytes, WGPUBufferUsage usage) {
    device_.probe();
    try {
      return device_.create_buffer(bytes, usage);
    } catch (const OutOfMemory&) {
      // Buffers that were freed keep their room until the work that uses them is done.
      flush();
      api_.wgpuDevicePoll(device_.get(), 1, nullptr);
      return device_.create_buffer(bytes, usage);
    }
  }

  void write_timestamp() {
    const WGPUComputePassTimestampWrites writes{timestamps_.get(), WGPU_QUERY_SET_INDEX_UNDEFINED,
                                                0};
    const WGPUComputePassDescriptor descriptor{nullptr, {}, &writes};
    const Owned<WGPUComputePassEncoder> pass(
        api_.wgpuCommandEncoderBeginComputePass(batch_.encoder(), &descriptor),
        api_.wgpuComputePassEncoderRelease);
    api_.wgpuComputePassEncoderEnd(pass.get());
    api_.wgpuCommandEncoderResolveQuerySet(batch_.encoder(), timestamps_.get(), 0, 1,
                                           clock_buffer_.get(), 0);
  }

  void start_mapping(const std::shared_ptr<Readback>& readback) {
    const auto on_map = [](WGPUMapAsyncStatus status, WGPUStringView, void* watcher, void*) {
      settle(watcher, status == WGPUMapAsyncStatus_Success);
    };
    device_.check("download", [&] {
      api_.wgpuBufferMapAsync(
          readback->buffer.get(), WGPUMapMode_Read, 0, readback->bytes,
          {nullptr, WGPUCallbackMode_AllowSpontaneous, on_map, new Watcher(readback), nullptr});
    });
  }

  /// A readback of nothing, which is settled when all that is submitted has run.
  std::shared_ptr<Readback> await_queue() {
    auto readback = std::make_shared<Readback>();
    const auto on_done = [](WGPUQueueWorkDoneStatus, void* watcher, void*) {
      settle(watcher, true);
    };
    api_.wgpuQueueOnSubmittedWorkDone(batch_.queue(), {nullptr, WGPUCallbackMode_AllowSpontaneous,
                                                       on_done, new Watcher(readback), nullptr});
    return readback;
  }

  void pass_fences() {
    api_.wgpuDevicePoll(device_.get(), 0, nullptr);
    const auto is_pending = [](const auto& readback) {
      return readback->state == Readback::State::pending;
    };
    while (!fences_ahead_.empty()) {
      Fence& fence = *fences_ahead_.front();
      if (std::ranges::any_of(fence.readbacks, is_pending)) return;
      fence.host_time = Clock::now();
      fence.readbacks.erase(fence.readbacks.begin(),
                            fence.readbacks.end() - (fence.has_timestamp ? 1 : 0));
      fences_ahead_.pop_front();
    }
  }

  NativeDevice device_;
  const Api& api_ = device_.api;
  Batch batch_{device_};
  /// A sleep may overshoot by a millisecond, but a software device needs the core.
  Clock::duration time_before_sleeping_;
  /// Keeps the block that small downloads are carved from, which is slow to get from the driver.
  Owned<WGPUBuffer> anchor_ = device_.create_buffer(4, readback_usage);
  std::size_t unsubmitted_bytes_ = 0;
  std::vector<std::shared_ptr<Readback>> unmapped_;
  std::deque<std::shared_ptr<Fence>> fences_ahead_;

  Owned<WGPUBuffer> clock_buffer_;
  Owned<WGPUQuerySet> timestamps_;  ///< Null if the device has none.
  std::optional<std::uint64_t> first_ticks_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace

std::unique_ptr<Gpu> make_gpu(NativeDevice device, bool is_software) {
  return std::make_unique<Wgpu>(std::move(device), is_software);
}

}  // namespace kiln::webgpu
