#include "kiln/detail/native_access.hpp"

#include <memory>
#include <utility>

#include "kiln/error.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/memory/packer.hpp"
#include "runtime/regions/extents.hpp"
#include "runtime/streams/buffer_users.hpp"
#include "runtime/streams/lease.hpp"
#include "runtime/streams/stream.hpp"
#include "support/format.hpp"

namespace kiln::detail {
namespace {

void check_backend(const runtime::OpenEngine& device, Backend expected) {
  const Backend actual = device.description.backend();
  if ((actual == Backend::debug ? Backend::cpu : actual) == expected) return;
  throw InvalidArgument(
      format("kiln::{} has no handles for the {} back end, which this object belongs to. Check the "
             "accelerator's backend() first",
             expected == Backend::cpu ? "host" : name(expected), name(actual)));
}

runtime::Stream& stream_of(const kiln::Queue& queue, Backend backend) {
  runtime::Stream& stream = handle_of(queue).get();
  check_backend(stream.device(), backend);
  return stream;
}

std::size_t bytes_from(NativeMemory start, const Shape& extent, std::size_t element_size) {
  const auto bytes = runtime::count_bytes(extent, element_size);
  if (bytes && start.offset + *bytes >= start.offset) return *bytes;
  throw InvalidArgument(format("cannot borrow {} elements of {} bytes: no address is that large",
                               runtime::describe_extent(extent), element_size));
}

void check_start(NativeMemory start, Backend backend, std::size_t alignment) {
  const bool is_address = backend != Backend::opencl && backend != Backend::webgpu;
  const char* const object = backend == Backend::opencl ? "cl_mem" : "GPUBuffer";
  if (is_address ? start.offset == 0 : start.object == nullptr) {
    throw InvalidArgument(
        format("cannot borrow memory from a null {}", is_address ? "pointer" : object));
  }
  if (start.offset % alignment != 0) {
    throw InvalidArgument(
        format("cannot borrow memory at {} {:#x}: it is misaligned for elements that need a "
               "multiple of {}",
               is_address ? "address" : "offset", start.offset, alignment));
  }
}

}  // namespace

void* NativeAccess::context(const kiln::Queue& queue, Backend backend) {
  return stream_of(queue, backend).device().engine->native();
}

void* NativeAccess::queue(const kiln::Queue& queue, Backend backend) {
  void* native = nullptr;
  runtime::Stream& stream = stream_of(queue, backend);
  stream.submit([&](runtime::Queue& own) { native = own.native(); });
  stream.share_with_other_code();
  return native;
}

kiln::Stream NativeAccess::borrow_queue(const Accelerator& accelerator, Backend backend,
                                        void* native) {
  const auto& device = stream_of(accelerator, backend).shared_device();
  auto stream = runtime::Stream::create(device, device->engine->borrow_queue(native));
  stream->share_with_other_code();
  // Buffers, events and kernels may keep the stream for longer than its owner keeps the native one.
  std::shared_ptr<void> loan(nullptr,
                             [stream, own = device->engine->create_queue()](void*) mutable {
                               stream->replace_queue(std::move(own));
                             });
  return kiln::Stream(StreamHandle(std::move(stream)), std::move(loan));
}

Accelerator NativeAccess::adopt_device(const Context& context, Backend backend, void* native,
                                       const AcceleratorOptions& options) {
  if (native == nullptr) throw InvalidArgument("cannot adopt a null device");
  return context.adopt(backend, native, options);
}

NativeMemory NativeAccess::find_memory(ViewOrigin origin, Backend backend) {
  if (origin.handle == 0) return {};
  const auto buffer = runtime::find_buffer(origin.handle);
  check_backend(*buffer->device, backend);
  if (!buffer->memory) return {};
  if (runtime::Lease* lease = buffer->users->lease()) lease->expose();
  if (runtime::Packer* packer = buffer->device->engine->packer()) packer->expose(*buffer->memory);
  const runtime::NativePlace start = buffer->memory->native();
  return {start.object, start.offset + as_unsigned(origin.offset)};
}

std::uint64_t NativeAccess::add_memory(const kiln::Queue& queue, Backend backend,
                                       NativeMemory start, const Shape& extent,
                                       std::size_t element_size, std::size_t alignment) {
  runtime::Stream& stream = stream_of(queue, backend);
  const std::size_t bytes = bytes_from(start, extent, element_size);
  if (bytes == 0) return runtime::add_buffer(stream.make_buffer({}, 0));
  check_start(start, backend, alignment);
  auto memory = stream.device().engine->borrow_memory({start.object, start.offset}, bytes);
  return runtime::add_borrowed_buffer(stream.make_buffer({std::move(memory)}, bytes));
}

}  // namespace kiln::detail
