#include "backends/webgpu/native/batch.hpp"

#include <utility>

#include "support/bits.hpp"

namespace kiln::webgpu {
namespace {

constexpr std::size_t ring_bytes = 256 << 10;
constexpr std::size_t offset_alignment = 256;

/// A submission costs as much as many dispatches, but the device should not lie idle for long.
constexpr std::chrono::milliseconds time_between_submissions{1};

}  // namespace

Owned<WGPUBindGroup> BindGroup::create(const NativeDevice& device) const {
  const WGPUBindGroupDescriptor descriptor{
      nullptr, {}, layout.get(), entries.size(), entries.data()};
  return {device.api.wgpuDeviceCreateBindGroup(device.get(), &descriptor),
          device.api.wgpuBindGroupRelease};
}

Batch::Batch(const NativeDevice& device)
    : device_(device),
      api_(device.api),
      queue_(api_.wgpuDeviceGetQueue(device.get()), api_.wgpuQueueRelease),
      ring_(device.create_buffer(ring_bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {}

WGPUCommandEncoder Batch::encoder() {
  device_.check_alive();
  end_pass();
  if (!encoder_) {
    device_.check("record commands", [&] {
      encoder_ = {api_.wgpuDeviceCreateCommandEncoder(device_.get(), nullptr),
                  api_.wgpuCommandEncoderRelease};
    });
  }
  return encoder_.get();
}

void Batch::end_pass() {
  if (pass_) api_.wgpuComputePassEncoderEnd(std::exchange(pass_, nullptr).get());
}

void Batch::dispatch(WGPUComputePipeline pipeline, const BindGroup& bind_group,
                     std::span<const std::byte> arguments,
                     const std::array<std::uint32_t, 3>& groups) {
  device_.check_alive();
  if (arguments_.size() + arguments.size() > ring_bytes) submit();
  if (!pass_) {
    pass_ = {api_.wgpuCommandEncoderBeginComputePass(encoder(), nullptr),
             api_.wgpuComputePassEncoderRelease};
  }
  bind_groups_.insert(bind_group.shared_from_this());
  const auto offset = static_cast<std::uint32_t>(arguments_.size());
  arguments_.insert(arguments_.end(), arguments.begin(), arguments.end());
  arguments_.resize(round_up(arguments_.size(), offset_alignment));
  api_.wgpuComputePassEncoderSetPipeline(pass_.get(), pipeline);
  api_.wgpuComputePassEncoderSetBindGroup(pass_.get(), 0, bind_group.group.get(),
                                          arguments.empty() ? 0 : 1, &offset);
  api_.wgpuComputePassEncoderDispatchWorkgroups(pass_.get(), groups[0], groups[1], groups[2]);
  if (Clock::now() - latest_submission_ > time_between_submissions) submit();
}

void Batch::submit() {
  device_.probe();
  encoder();
  Owned<WGPUCommandBuffer> commands;
  auto failure = device_.attempt("run a batch of work", [&] {
    // Other code may have destroyed a buffer, which only this or the submission would notice.
    for (const auto& bind_group : bind_groups_) bind_group->create(device_);
    if (!arguments_.empty()) {
      api_.wgpuQueueWriteBuffer(queue(), ring(), 0, arguments_.data(), arguments_.size());
    }
    commands = {api_.wgpuCommandEncoderFinish(encoder_.get(), nullptr),
                api_.wgpuCommandBufferRelease};
  });
  encoder_.reset();
  arguments_.clear();
  bind_groups_.clear();
  if (failure) return failures_.push_back(std::move(*failure));
  WGPUCommandBuffer handle = commands.get();
  api_.wgpuQueueSubmit(queue(), 1, &handle);
  latest_submission_ = Clock::now();
}

}  // namespace kiln::webgpu
