#include "backends/webgpu/session.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "backends/webgpu/transfers.hpp"
#include "kiln/error.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "targets/shader/launch_plan.hpp"

namespace kiln::webgpu {
namespace {

/// A shader may see a buffer as an array of vectors.
constexpr std::uint64_t widest_element = 16;

/// Each free looks through them all.
constexpr std::size_t most_bind_groups = 1024;

}  // namespace

GpuBuffer::GpuBuffer(Session& session, BufferInfo info, bool is_borrowed)
    : Block(session, info.buffer.get(), std::min(info.bytes / 4 * 4, session.limits.buffer_bytes),
            is_borrowed),
      session_(session),
      info_(std::move(info)) {}

GpuBuffer::~GpuBuffer() {
  const auto lock = session_.lock();
  session_.forget_bind_groups(object);
  info_.buffer.reset();
}

Session::Session(std::unique_ptr<Gpu> gpu, const Limits& its_limits)
    : limits(its_limits), gpu_(std::move(gpu)) {}

std::shared_ptr<GpuBuffer> Session::create_buffer(std::uint64_t bytes) {
  if (bytes > limits.buffer_bytes) {
    throw OutOfMemory(
        format("cannot allocate {} bytes: the limit for one buffer on this WebGPU device is {}. "
               "Split the data among several buffers",
               bytes, limits.buffer_bytes));
  }
  const std::uint64_t size = round_up(bytes, widest_element);
  const auto held = lock();
  return std::make_shared<GpuBuffer>(*this, BufferInfo{gpu_->create_buffer(size), size, usage::any},
                                     false);
}

runtime::BlockPlace Session::borrow(runtime::NativePlace start, std::uint64_t bytes) {
  const auto held = lock();
  const BufferInfo info = gpu_->borrow_buffer(start.object);
  if ((info.usage & usage::storage) == 0) {
    throw InvalidArgument(
        format("cannot borrow a GPUBuffer whose usage is {:#x}: kernels need STORAGE ({:#x}). Add "
               "that usage where the buffer is created",
               info.usage, usage::storage));
  }
  // One block for each GPUBuffer, since a kernel may not write to two bindings of it.
  std::shared_ptr<runtime::Block> block = block_of(start.object);
  if (!block) block = std::make_shared<GpuBuffer>(*this, info, true);
  if (start.offset > block->bytes || bytes > block->bytes - start.offset) {
    throw InvalidArgument(format(
        "{} bytes from byte {} do not fit in a GPUBuffer of {} bytes{}", bytes, start.offset,
        info.bytes,
        info.bytes == block->bytes ? "" : format(", of which {} can be bound", block->bytes)));
  }
  return {std::move(block), start.offset};
}

Handle Session::bind_group(Handle pipeline, std::span<const BoundRange> ranges) {
  key_.assign(1, {pipeline, 0});
  key_.insert(key_.end(), ranges.begin(), ranges.end());
  if (const auto found = bind_groups_.find(key_); found != bind_groups_.end()) {
    return found->second.get();
  }
  if (bind_groups_.size() == most_bind_groups) bind_groups_.clear();
  return bind_groups_.emplace(key_, gpu_->create_bind_group(pipeline, ranges)).first->second.get();
}

void Session::forget_bind_groups(Handle buffer) {
  std::erase_if(bind_groups_, [&](const auto& entry) {
    return std::ranges::find(entry.first, buffer, &BoundRange::buffer) != entry.first.end();
  });
}

const GpuBuffer& Session::buffer_for_empty_views() {
  if (!buffer_for_empty_views_) buffer_for_empty_views_ = create_buffer(widest_element);
  return *buffer_for_empty_views_;
}

const GpuBuffer& Session::scratch(std::uint64_t bytes) {
  if (!scratch_ || scratch_->bytes < bytes) scratch_ = create_buffer(std::bit_ceil(bytes));
  return *scratch_;
}

std::size_t Session::most_blocks(std::size_t argument_bytes) const {
  // The kernel is not compiled yet, so it may need its constants and the fault record.
  const std::size_t room_for_addresses = sizeof(std::uint32_t) * limits.storage_bindings;
  const bool has_uniform_arguments =
      argument_bytes + sizeof(shader::ShaderHeader) + room_for_addresses <= limits.uniform_bytes;
  const std::size_t reserved = has_uniform_arguments ? 2 : 3;
  return std::max<std::size_t>(limits.storage_bindings, reserved + 2) - reserved;
}

std::shared_ptr<runtime::Block> Session::create_block(std::uint64_t bytes) {
  return create_buffer(bytes);
}

void Session::copy(const runtime::BlockPlace& to, const runtime::BlockPlace& from,
                   std::uint64_t bytes) {
  copy_runs(*this, Place(to), Place(from), {static_cast<std::size_t>(bytes)});
}

}  // namespace kiln::webgpu
