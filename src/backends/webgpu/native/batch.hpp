#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "backends/webgpu/native/device.hpp"

namespace kiln::webgpu {

/// With all that it takes to make it again.
struct BindGroup : std::enable_shared_from_this<BindGroup> {
  Owned<WGPUBindGroup> create(const NativeDevice& device) const;

  Owned<WGPUBindGroupLayout> layout;
  std::vector<WGPUBindGroupEntry> entries;
  std::vector<Owned<WGPUBuffer>> buffers;
  Owned<WGPUBindGroup> group;
};

/// The commands that are not yet submitted: one encoder, with a pass for each run of dispatches.
class Batch {
 public:
  explicit Batch(const NativeDevice& device);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { end_pass(); }

  WGPUQueue queue() const { return queue_.get(); }
  /// Each dispatch has its arguments at an offset of its own in this.
  WGPUBuffer ring() const { return ring_.get(); }

  /// For a command outside any pass.
  WGPUCommandEncoder encoder();
  void dispatch(WGPUComputePipeline pipeline, const BindGroup& bind_group,
                std::span<const std::byte> arguments, const std::array<std::uint32_t, 3>& groups);

  bool is_empty() const { return !encoder_; }
  void submit();
  /// Whatever made a batch fail, oldest first. None of such a batch runs.
  const std::vector<Failure>& failures() const { return failures_; }

 private:
  using Clock = std::chrono::steady_clock;

  void end_pass();

  const NativeDevice& device_;
  const Api& api_;
  Owned<WGPUQueue> queue_;
  Owned<WGPUBuffer> ring_;
  std::vector<std::byte> arguments_;
  Owned<WGPUCommandEncoder> encoder_;
  Owned<WGPUComputePassEncoder> pass_;
  std::set<std::shared_ptr<const BindGroup>> bind_groups_;
  Clock::time_point latest_submission_;
  std::vector<Failure> failures_;
};

}  // namespace kiln::webgpu
