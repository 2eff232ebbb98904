#include "webgpu/foreign.hpp"

#include <wgpu.h>

#include <cstring>
#include <span>

namespace kiln::testing::foreign {
namespace {

/// Keeps it reachable, so that any leak that a sanitizer finds is kiln's.
template <class Object>
Object* lasting(Object* handle) {
  static auto& all = *new std::vector<Object*>;
  return all.emplace_back(handle);
}

WGPUAdapter find_adapter() {
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  const WGPUInstanceDescriptor descriptor{&extras.chain, {}};
  WGPUAdapter adapter = nullptr;
  const auto keep = [](WGPURequestAdapterStatus, WGPUAdapter found, WGPUStringView, void* kept,
                       void*) { *static_cast<WGPUAdapter*>(kept) = found; };
  wgpuInstanceRequestAdapter(lasting(wgpuCreateInstance(&descriptor)), nullptr,
                             {nullptr, WGPUCallbackMode_AllowSpontaneous, keep, &adapter, nullptr});
  return adapter;
}

WGPUBuffer allocate(WGPUDevice device, std::size_t bytes, WGPUBufferUsage usage, bool is_mapped) {
  const WGPUBufferDescriptor descriptor{nullptr, {}, usage, bytes, is_mapped ? 1U : 0U};
  return lasting(wgpuDeviceCreateBuffer(device, &descriptor));
}

}  // namespace

WGPUDevice open_device() {
  static WGPUAdapter adapter = find_adapter();
  WGPUDeviceDescriptor descriptor{};
  descriptor.deviceLostCallbackInfo.callback = [](const WGPUDevice*, WGPUDeviceLostReason,
                                                  WGPUStringView, void*, void*) {};
  WGPUDevice device = nullptr;
  const auto keep = [](WGPURequestDeviceStatus, WGPUDevice opened, WGPUStringView, void* kept,
                       void*) { *static_cast<WGPUDevice*>(kept) = opened; };
  wgpuAdapterRequestDevice(adapter, &descriptor,
                           {nullptr, WGPUCallbackMode_AllowSpontaneous, keep, &device, nullptr});
  return lasting(device);
}

void destroy_device(WGPUDevice device) { wgpuDeviceDestroy(device); }

WGPUBuffer create_buffer(WGPUDevice device, const std::vector<int>& values, std::uint32_t usage) {
  const std::size_t bytes = std::span(values).size_bytes();
  WGPUBuffer buffer = allocate(device, bytes, usage, true);
  std::memcpy(wgpuBufferGetMappedRange(buffer, 0, bytes), values.data(), bytes);
  wgpuBufferUnmap(buffer);
  return buffer;
}

void destroy_buffer(WGPUBuffer buffer) { wgpuBufferDestroy(buffer); }

void write(WGPUQueue queue, webgpu::NativeBuffer to, const std::vector<int>& values) {
  wgpuQueueWriteBuffer(queue, to.buffer, to.byte_offset, values.data(),
                       std::span(values).size_bytes());
}

std::vector<int> read(WGPUDevice device, webgpu::NativeBuffer from, std::size_t count) {
  const std::size_t bytes = count * sizeof(int);
  WGPUBuffer copy = allocate(device, bytes, WGPUBufferUsage_MapRead | copy_to, false);
  WGPUCommandEncoder encoder = lasting(wgpuDeviceCreateCommandEncoder(device, nullptr));
  wgpuCommandEncoderCopyBufferToBuffer(encoder, from.buffer, from.byte_offset, copy, 0, bytes);
  WGPUCommandBuffer commands = lasting(wgpuCommandEncoderFinish(encoder, nullptr));
  wgpuQueueSubmit(lasting(wgpuDeviceGetQueue(device)), 1, &commands);
  const auto ignore = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {};
  wgpuBufferMapAsync(copy, WGPUMapMode_Read, 0, bytes,
                     {nullptr, WGPUCallbackMode_AllowSpontaneous, ignore, nullptr, nullptr});
  wgpuDevicePoll(device, 1, nullptr);
  const auto* values = static_cast<const int*>(wgpuBufferGetConstMappedRange(copy, 0, bytes));
  return {values, values + count};
}

}  // namespace kiln::testing::foreign
