#pragma once

#include <map>
#include <memory>
#include <vector>

#include "backends/webgpu/gpu.hpp"
#include "runtime/memory/packer.hpp"

namespace kiln::webgpu {

class Session;

/// A GPUBuffer. Its `bytes` are those that can be bound.
class GpuBuffer final : public runtime::Block {
 public:
  GpuBuffer(Session& session, BufferInfo info, bool is_borrowed);
  GpuBuffer(const GpuBuffer&) = delete;
  GpuBuffer& operator=(const GpuBuffer&) = delete;
  ~GpuBuffer() override;

  bool allows(std::uint32_t usage) const { return (info_.usage & usage) != 0; }
  BoundRange range() const { return {object, static_cast<std::uint32_t>(bytes)}; }

 private:
  Session& session_;
  BufferInfo info_;
};

/// What the queues and programs of one accelerator share. Its lock guards the Gpu too.
class Session final : public runtime::Packer {
 public:
  Session(std::unique_ptr<Gpu> gpu, const Limits& its_limits);

  Gpu& gpu() const { return *gpu_; }

  /// Throws OutOfMemory past the limit.
  std::shared_ptr<GpuBuffer> create_buffer(std::uint64_t bytes);
  runtime::BlockPlace borrow(runtime::NativePlace start, std::uint64_t bytes);

  /// The session is locked for these.
  Handle bind_group(Handle pipeline, std::span<const BoundRange> ranges);
  const GpuBuffer& buffer_for_empty_views();
  /// Of that size or more. All kernels share it, since they run one after another.
  const GpuBuffer& scratch(std::uint64_t bytes);

  const Limits limits;
  /// For transfers.cpp, which makes it when it is first needed.
  Object& copy_pipeline() { return copy_pipeline_; }

 private:
  friend class GpuBuffer;

  std::size_t most_blocks(std::size_t argument_bytes) const override;
  std::uint64_t largest_block() const override { return limits.buffer_bytes; }
  std::shared_ptr<runtime::Block> create_block(std::uint64_t bytes) override;
  void copy(const runtime::BlockPlace& to, const runtime::BlockPlace& from,
            std::uint64_t bytes) override;
  void flush() override { gpu_->flush(); }

  void forget_bind_groups(Handle buffer);

  std::unique_ptr<Gpu> gpu_;
  /// A key is the pipeline, and then the ranges.
  std::map<std::vector<BoundRange>, Object> bind_groups_;
  std::vector<BoundRange> key_;
  Object copy_pipeline_;
  std::shared_ptr<GpuBuffer> buffer_for_empty_views_;
  std::shared_ptr<GpuBuffer> scratch_;
};

}  // namespace kiln::webgpu
