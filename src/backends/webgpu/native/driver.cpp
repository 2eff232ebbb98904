#include "backends/webgpu/driver.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "backends/webgpu/engine.hpp"
#include "backends/webgpu/native/wgpu.hpp"
#include "kiln/error.hpp"
#include "os/process.hpp"
#include "support/format.hpp"

namespace kiln::webgpu {
namespace {

const auto subgroup_feature = static_cast<WGPUFeatureName>(WGPUNativeFeature_Subgroup);
const auto i64_feature = static_cast<WGPUFeatureName>(WGPUNativeFeature_ShaderInt64);
const auto f64_feature = static_cast<WGPUFeatureName>(WGPUNativeFeature_ShaderF64);

void note_number_types(AdapterInfo& info, auto has_feature) {
  info.has_f16 = has_feature(WGPUFeatureName_ShaderF16) != 0;
  info.has_i64 = has_feature(i64_feature) != 0;
  info.has_f64 = has_feature(f64_feature) != 0;
}

Limits limits_of(const WGPULimits& limits) {
  return {.buffer_bytes = std::min(limits.maxBufferSize, limits.maxStorageBufferBindingSize),
          // Binding numbers count buffers that need none too, so some are left for those.
          .storage_bindings =
              std::min(limits.maxStorageBuffersPerShaderStage, limits.maxBindingsPerBindGroup / 2),
          .uniform_bytes = static_cast<std::uint32_t>(
              std::min<std::uint64_t>(limits.maxUniformBufferBindingSize, UINT32_MAX)),
          .shared_bytes = limits.maxComputeWorkgroupStorageSize,
          .group_threads =
              std::min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX)};
}

AdapterInfo describe(const Api& api, WGPUAdapter adapter) {
  WGPUAdapterInfo info{};
  api.wgpuAdapterGetInfo(adapter, &info);
  WGPULimits limits{};
  api.wgpuAdapterGetLimits(adapter, &limits);
  AdapterInfo result{
      .name = text_of(info.device),
      .architecture = "WGSL",
      .driver = format("wgpu-native on {} {}", text_of(info.vendor), text_of(info.description)),
      .is_software = info.adapterType == WGPUAdapterType_CPU,
      .counts_every_loop = true,
      .limits = limits_of(limits)};
  note_number_types(result, std::bind_front(api.wgpuAdapterHasFeature, adapter));
  // wgpu-native does not tell the size of subgroups, which only this maker never varies.
  constexpr std::uint32_t nvidia = 0x10DE;
  if (info.vendorID == nvidia && api.wgpuAdapterHasFeature(adapter, subgroup_feature) != 0) {
    result.limits.subgroup_size = 32;
  }
  api.wgpuAdapterInfoFreeMembers(info);
  return result;
}

/// Mesa's layer that picks a default device prints errors where there is no session to ask.
void quieten_mesa() {
  if (os::environment_variable("XDG_RUNTIME_DIR")) return;
  if (!os::environment_variable("MESA_VK_DEVICE_SELECT"))
    os::suggest_variable("NODEVICE_SELECT", "1");
}

/// One for each copy of the library, kept for good: some drivers do not survive being unloaded.
WGPUInstance instance_of(const Api& api) {
  static std::mutex mutex;
  static auto* const instances = new std::map<decltype(api.wgpuCreateInstance), WGPUInstance>;
  const std::lock_guard lock(mutex);
  WGPUInstance& instance = (*instances)[api.wgpuCreateInstance];
  if (instance == nullptr) {
    quieten_mesa();
    WGPUInstanceExtras extras{};
    extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
    extras.backends = WGPUInstanceBackend_Primary;
    const WGPUInstanceDescriptor descriptor{&extras.chain, {}};
    instance = api.wgpuCreateInstance(&descriptor);
  }
  return instance;
}

class NativeDriver final : public runtime::Driver {
 public:
  explicit NativeDriver(const Api& api) : api_(api) {
    WGPUInstance instance = instance_of(api_);
    std::vector<WGPUAdapter> found(api_.wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr));
    if (found.empty()) {
      throw BackendUnavailable("wgpu-native found no adapter. Install a Vulkan driver and loader");
    }
    api_.wgpuInstanceEnumerateAdapters(instance, nullptr, found.data());
    for (WGPUAdapter adapter : found) adapters_.emplace_back(adapter, api_.wgpuAdapterRelease);
  }

  runtime::Quirks possible_quirks() const override { return webgpu::possible_quirks; }

  std::vector<Device> devices() override {
    std::vector<Device> found;
    found.reserve(adapters_.size());
    for (const auto& adapter : adapters_) {
      found.emplace_back(Backend::webgpu, found.size(),
                         properties_of(describe(api_, adapter.get())));
    }
    return found;
  }

  std::unique_ptr<runtime::Engine> open(std::size_t index) override {
    WGPUAdapter adapter = adapters_.at(index).get();
    std::vector features{WGPUFeatureName_TimestampQuery, WGPUFeatureName_ShaderF16,
                         subgroup_feature, i64_feature, f64_feature};
    std::erase_if(features, [&](WGPUFeatureName feature) {
      return api_.wgpuAdapterHasFeature(adapter, feature) == 0;
    });
    const AdapterInfo info = describe(api_, adapter);
    return make_engine(make_gpu(NativeDevice(api_, adapter, features), info.is_software), info);
  }

 private:
  Api api_;
  std::vector<Owned<WGPUAdapter>> adapters_;
};

/// Has only the device that other code opened, of whose adapter wgpu-native tells nothing.
class AdoptingDriver final : public runtime::Driver {
 public:
  AdoptingDriver(const Api& api, WGPUDevice device) : device_(api, device) {
    WGPULimits limits{};
    api.wgpuDeviceGetLimits(device, &limits);
    info_ = {.name = std::string(runtime::name_of_adopted_device),
             .architecture = "WGSL",
             .driver = "wgpu-native",
             .counts_every_loop = true,
             .limits = limits_of(limits)};
    note_number_types(info_, std::bind_front(api.wgpuDeviceHasFeature, device));
  }

  runtime::Quirks possible_quirks() const override { return webgpu::possible_quirks; }

  std::vector<Device> devices() override { return {{Backend::webgpu, 0, properties_of(info_)}}; }

  std::unique_ptr<runtime::Engine> open(std::size_t /*index*/) override {
    return make_engine(make_gpu(device_, info_.is_software), info_);
  }

 private:
  NativeDevice device_;
  AdapterInfo info_;
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver(const runtime::DriverSettings& settings) {
  const Api api = load_api(settings.wgpu_library_paths());
  if (settings.adopted_device == nullptr) return std::make_unique<NativeDriver>(api);
  return std::make_unique<AdoptingDriver>(api, static_cast<WGPUDevice>(settings.adopted_device));
}

}  // namespace kiln::webgpu
