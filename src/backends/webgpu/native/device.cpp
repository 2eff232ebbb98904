#include "backends/webgpu/native/device.hpp"

#include <array>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::webgpu {
namespace {

/// kiln captures its own errors, so this is from other code that shares the device.
void print_error(const WGPUDevice* /*device*/, WGPUErrorType /*type*/, WGPUStringView message,
                 void* /*unused*/, void* /*unused*/) {
  std::fputs(format("kiln: an uncaptured WebGPU error: {}\n", text_of(message)).c_str(), stderr);
}

void keep_first_error(WGPUPopErrorScopeStatus /*status*/, WGPUErrorType type,
                      WGPUStringView message, void* kept, void* /*unused*/) {
  auto& failure = *static_cast<std::optional<Failure>*>(kept);
  if (type == WGPUErrorType_NoError || failure) return;
  // wgpu-native passes off a driver's want of memory as an error of validation.
  const std::string text = text_of(message);
  failure = Failure{text, type == WGPUErrorType_OutOfMemory ||
                              text.find("Not enough memory left") != std::string::npos};
}

}  // namespace

void Failure::raise() const {
  if (is_out_of_memory) throw OutOfMemory(message);
  throw DeviceError(message);
}

NativeDevice::NativeDevice(const Api& its_api, WGPUAdapter adapter,
                           const std::vector<WGPUFeatureName>& features)
    : api(its_api) {
  WGPULimits limits{};
  api.wgpuAdapterGetLimits(adapter, &limits);
  WGPUDeviceDescriptor descriptor{};
  descriptor.label = view_of("kiln");
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &limits;
  descriptor.uncapturedErrorCallbackInfo.callback = print_error;
  // Without a callback a loss ends the process. Other code may keep the device for longer than this
  // object lives, so the callback is given nothing, and `probe` finds the loss.
  descriptor.deviceLostCallbackInfo.callback = [](const WGPUDevice*, WGPUDeviceLostReason,
                                                  WGPUStringView, void*, void*) {};

  WGPUDevice device = nullptr;
  std::string refusal;
  const auto keep = [](WGPURequestDeviceStatus, WGPUDevice opened, WGPUStringView message,
                       void* kept, void* reason) {
    *static_cast<WGPUDevice*>(kept) = opened;
    *static_cast<std::string*>(reason) = text_of(message);
  };
  // wgpu-native answers before it returns.
  api.wgpuAdapterRequestDevice(
      adapter, &descriptor, {nullptr, WGPUCallbackMode_AllowSpontaneous, keep, &device, &refusal});
  if (device == nullptr) throw DeviceError(format("WebGPU could not open the device: {}", refusal));
  device_ = {device, api.wgpuDeviceRelease};
}

NativeDevice::NativeDevice(const Api& its_api, WGPUDevice device) : api(its_api) {
  api.wgpuDeviceAddRef(device);
  device_ = {device, api.wgpuDeviceRelease};
}

std::optional<Failure> NativeDevice::attempt(std::string_view action,
                                             const std::function<void()>& calls) const {
  // A device has one stack of scopes, which several accelerators may share.
  static std::recursive_mutex mutex;
  const std::lock_guard lock(mutex);
  constexpr std::array filters{WGPUErrorFilter_Validation, WGPUErrorFilter_OutOfMemory};
  for (const WGPUErrorFilter filter : filters) api.wgpuDevicePushErrorScope(get(), filter);
  calls();
  std::optional<Failure> failure;
  for (std::size_t scope = 0; scope < filters.size(); ++scope) {
    api.wgpuDevicePopErrorScope(
        get(), {nullptr, WGPUCallbackMode_AllowSpontaneous, keep_first_error, &failure, nullptr});
  }
  if (failure) failure->message = format("WebGPU could not {}: {}", action, failure->message);
  return failure;
}

void NativeDevice::check(std::string_view action, const std::function<void()>& calls) const {
  check_alive();
  if (const auto failure = attempt(action, calls)) {
    probe();
    failure->raise();
  }
}

void NativeDevice::check_alive() const {
  if (is_lost_) {
    throw DeviceLost(
        "the WebGPU device was lost, with all its buffers. Create a new accelerator, and upload "
        "the data again");
  }
}

/// A buffer that has no use is the cheapest error. A lost device has none, or blames its loss.
void NativeDevice::probe() const {
  check_alive();
  WGPUBufferDescriptor useless{};
  const auto failure =
      attempt("", [&] { api.wgpuBufferRelease(api.wgpuDeviceCreateBuffer(get(), &useless)); });
  is_lost_ = !failure || failure->message.find("device is lost") != std::string::npos;
  check_alive();
}

Owned<WGPUBuffer> NativeDevice::create_buffer(std::uint64_t bytes, WGPUBufferUsage usage) const {
  WGPUBufferDescriptor descriptor{};
  descriptor.usage = usage;
  descriptor.size = bytes;
  Owned<WGPUBuffer> buffer;
  check(format("allocate {} bytes", bytes),
        [&] { buffer = {api.wgpuDeviceCreateBuffer(get(), &descriptor), api.wgpuBufferRelease}; });
  return buffer;
}

/// wgpu-native has no call that tells, and takes a buffer of another instance for whichever of its
/// own has that number. But a handle points to five words, and those that all of a device's buffers
/// have in common name the instance and the device.
bool NativeDevice::has_made(WGPUBuffer buffer) const {
  const auto words_of = [](WGPUBuffer handle) {
    std::array<std::uint64_t, 5> words{};
    std::memcpy(words.data(), static_cast<const void*>(handle), sizeof words);
    return words;
  };
  const auto first = create_buffer(4, WGPUBufferUsage_CopySrc);
  const auto second = create_buffer(8, WGPUBufferUsage_CopyDst);
  const auto ours = words_of(first.get());
  const auto also_ours = words_of(second.get());
  const auto theirs = words_of(buffer);
  for (std::size_t word = 0; word < ours.size(); ++word) {
    if (ours[word] == also_ours[word] && ours[word] != theirs[word]) return false;
  }
  return true;
}

}  // namespace kiln::webgpu
