#include "backends/opencl/memory.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "image/tagged_pointer.hpp"
#include "kiln/error.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::opencl {
namespace {

/// OpenCL keeps a released buffer until the work that uses it is done.
class TaggedBuffer final : public runtime::Memory {
 public:
  TaggedBuffer(BufferTags& tags, Owned<cl_mem> buffer, std::uint64_t offset)
      : tags_(tags), buffer_(std::move(buffer)), tag_(tags.add(buffer_.get())), offset_(offset) {}
  TaggedBuffer(const TaggedBuffer&) = delete;
  TaggedBuffer& operator=(const TaggedBuffer&) = delete;
  ~TaggedBuffer() override { tags_.remove(tag_); }

  std::uint64_t address() const override { return tagged_pointer::start_of(tag_) + offset_; }
  runtime::NativePlace native() const override { return {buffer_.get(), offset_}; }

 private:
  BufferTags& tags_;
  Owned<cl_mem> buffer_;
  std::uint64_t tag_;
  std::uint64_t offset_;
};

/// OpenCL has no word for pinned memory, but drivers pin a buffer that they keep on the host.
class MappedBuffer final : public runtime::PinnedMemory {
 public:
  MappedBuffer(const DeviceContext& context, std::size_t bytes)
      : context_(context),
        room_(std::min(bytes, std::numeric_limits<std::size_t>::max() - alignment) + alignment),
        buffer_(context.create_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, room_)) {
    cl_int status = CL_SUCCESS;
    mapping_ = context.api.clEnqueueMapBuffer(context.service_queue(), buffer_.get(), CL_TRUE,
                                              CL_MAP_READ | CL_MAP_WRITE, 0, room_, 0, nullptr,
                                              nullptr, &status);
    context.check_not_lost(status);
    if (status != CL_SUCCESS) {
      throw OutOfMemory(format("OpenCL could not pin {} bytes: {}", bytes, describe(status)));
    }
    void* start = mapping_;
    data_ = static_cast<std::byte*>(std::align(alignment, bytes, start, room_));
  }
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;

  ~MappedBuffer() override {
    context_.api.clEnqueueUnmapMemObject(context_.service_queue(), buffer_.get(), mapping_, 0,
                                         nullptr, nullptr);
    context_.api.clFinish(context_.service_queue());
  }

  std::byte* data() const override { return data_; }

 private:
  static constexpr std::size_t alignment = 256;

  const DeviceContext& context_;
  std::size_t room_;
  Owned<cl_mem> buffer_;
  void* mapping_ = nullptr;
  std::byte* data_ = nullptr;
};

template <class T>
T property(const Api& api, cl_mem buffer, cl_mem_info name) {
  return query<T>(api.clGetMemObjectInfo, buffer, name);
}

void check_borrowed(const DeviceContext& context, cl_mem buffer, std::uint64_t offset,
                    std::size_t bytes) {
  const Api& api = context.api;
  if (buffer == nullptr || property<cl_context>(api, buffer, CL_MEM_CONTEXT) != context.handle() ||
      property<cl_mem_object_type>(api, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    throw InvalidArgument(
        "the cl_mem is no buffer of this accelerator's context. Create it in the context that "
        "native_context gives");
  }
  const auto size = property<std::size_t>(api, buffer, CL_MEM_SIZE);
  if (offset > size || bytes > size - offset) {
    throw InvalidArgument(
        format("{} bytes from byte {} do not fit in a cl_mem of {} bytes", bytes, offset, size));
  }
}

}  // namespace

std::unique_ptr<runtime::Memory> allocate(DeviceContext& context, std::size_t bytes) {
  // A kernel may load the whole word around a byte.
  const std::size_t size = round_up<std::size_t>(bytes, 4);
  // PoCL takes host memory at once, and aborts if it has to find any later.
  const cl_mem_flags place = context.device.target.is_cpu ? CL_MEM_ALLOC_HOST_PTR : 0;
  Owned<cl_mem> buffer = context.create_buffer(CL_MEM_READ_WRITE | place, size);
  // Drivers put off an allocation until its first use. This is that use, so that it fails here.
  cl_mem handle = buffer.get();
  cl_int status = context.api.clEnqueueMigrateMemObjects(context.service_queue(), 1, &handle,
                                                         CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                                         nullptr, nullptr);
  if (status == CL_SUCCESS) status = context.api.clFinish(context.service_queue());
  context.check_not_lost(status);
  if (status == CL_OUT_OF_RESOURCES) {
    throw OutOfMemory(format("OpenCL could not allocate {} bytes: {}", bytes, describe(status)));
  }
  if (status != CL_SUCCESS) check(status, format("allocate {} bytes", bytes));
  return std::make_unique<TaggedBuffer>(context.tags, std::move(buffer), 0);
}

std::unique_ptr<runtime::Memory> borrow_memory(DeviceContext& context, runtime::NativePlace start,
                                               std::size_t bytes) {
  const Api& api = context.api;
  auto* buffer = static_cast<cl_mem>(start.object);
  check_borrowed(context, buffer, start.offset, bytes);
  if (auto* parent = property<cl_mem>(api, buffer, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    start.offset += property<std::size_t>(api, buffer, CL_MEM_OFFSET);
    buffer = parent;
  }
  check(api.clRetainMemObject(buffer), "share a buffer");
  return std::make_unique<TaggedBuffer>(context.tags, Owned<cl_mem>(buffer, api.clReleaseMemObject),
                                        start.offset);
}

std::unique_ptr<runtime::PinnedMemory> allocate_pinned(const DeviceContext& context,
                                                       std::size_t bytes) {
  return std::make_unique<MappedBuffer>(context, bytes);
}

}  // namespace kiln::opencl
