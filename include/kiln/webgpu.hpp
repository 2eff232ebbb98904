// Sharing a device and buffers with other WebGPU code. On the desktop the handles are webgpu.h's,
// though this needs no WebGPU header. In a page each is a number to JavaScript, which
// `Module.kilnWebGPU` turns into an object and back. No handle that it gives is retained for the
// caller. Each function throws InvalidArgument for an object of another back end.
#pragma once

#include <cstdint>

#include "kiln/context.hpp"
#include "kiln/detail/native_access.hpp"

#if !defined(__EMSCRIPTEN__)
struct WGPUBufferImpl;
struct WGPUDeviceImpl;
struct WGPUQueueImpl;
#endif

namespace kiln::webgpu {

#if defined(__EMSCRIPTEN__)
using BufferHandle = struct PageBuffer*;
using DeviceHandle = struct PageDevice*;
using QueueHandle = struct PageQueue*;
#else
using BufferHandle = WGPUBufferImpl*;
using DeviceHandle = WGPUDeviceImpl*;
using QueueHandle = WGPUQueueImpl*;
#endif

/// A place in a GPUBuffer.
struct NativeBuffer {
  BufferHandle buffer = nullptr;
  std::uint64_t byte_offset = 0;
};

/// An accelerator on a device that other code has opened, with the limits and features that it was
/// given there. It never blocks, and kiln never destroys the device.
[[nodiscard]] inline Accelerator adopt_device(const Context& context, DeviceHandle device,
                                              const AcceleratorOptions& options = {}) {
  return detail::NativeAccess::adopt_device(context, Backend::webgpu, device, options);
}

/// The accelerator's device, which tells its own features and limits.
inline DeviceHandle native_device(const kiln::Queue& queue) {
  return static_cast<DeviceHandle>(detail::NativeAccess::context(queue, Backend::webgpu));
}

/// The device's queue, which all streams share. kiln batches its work: this call, `native_buffer`
/// and `flush()` each put the work so far ahead of what other code submits next.
inline QueueHandle native_queue(const kiln::Queue& queue) {
  return static_cast<QueueHandle>(detail::NativeAccess::queue(queue, Backend::webgpu));
}

/// Where the first element of a buffer or view is, until the buffer is freed. The GPUBuffer holds
/// nothing else, and has every usage but mapping and queries.
NativeBuffer native_buffer(detail::OnDevice auto&& elements) {
  const detail::NativeMemory place = detail::NativeAccess::memory(elements, Backend::webgpu);
  return {static_cast<BufferHandle>(place.object), place.offset};
}

/// A buffer over part of a GPUBuffer of this device, with STORAGE usage. It stays the caller's, who
/// may destroy it after a flush. It may not overlap another buffer of the accelerator.
template <class T>
[[nodiscard]] kiln::Buffer<T> borrow_buffer(const kiln::Queue& queue, NativeBuffer start,
                                            detail::IntegerLike auto count) {
  return detail::NativeAccess::borrow_memory<T>(queue, Backend::webgpu,
                                                {start.buffer, start.byte_offset}, count);
}

}  // namespace kiln::webgpu
