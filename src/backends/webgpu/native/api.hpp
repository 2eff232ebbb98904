// wgpu-native, loaded on demand.
#pragma once

#include <wgpu.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#define KILN_WGPU_FUNCTIONS(X)                \
  X(wgpuAdapterGetInfo)                       \
  X(wgpuAdapterGetLimits)                     \
  X(wgpuAdapterHasFeature)                    \
  X(wgpuAdapterInfoFreeMembers)               \
  X(wgpuAdapterRelease)                       \
  X(wgpuAdapterRequestDevice)                 \
  X(wgpuBindGroupLayoutRelease)               \
  X(wgpuBindGroupRelease)                     \
  X(wgpuBufferAddRef)                         \
  X(wgpuBufferGetConstMappedRange)            \
  X(wgpuBufferGetSize)                        \
  X(wgpuBufferGetUsage)                       \
  X(wgpuBufferMapAsync)                       \
  X(wgpuBufferRelease)                        \
  X(wgpuCommandBufferRelease)                 \
  X(wgpuCommandEncoderBeginComputePass)       \
  X(wgpuCommandEncoderClearBuffer)            \
  X(wgpuCommandEncoderCopyBufferToBuffer)     \
  X(wgpuCommandEncoderFinish)                 \
  X(wgpuCommandEncoderRelease)                \
  X(wgpuCommandEncoderResolveQuerySet)        \
  X(wgpuComputePassEncoderDispatchWorkgroups) \
  X(wgpuComputePassEncoderEnd)                \
  X(wgpuComputePassEncoderRelease)            \
  X(wgpuComputePassEncoderSetBindGroup)       \
  X(wgpuComputePassEncoderSetPipeline)        \
  X(wgpuComputePipelineRelease)               \
  X(wgpuCreateInstance)                       \
  X(wgpuDeviceAddRef)                         \
  X(wgpuDeviceCreateBindGroup)                \
  X(wgpuDeviceCreateBindGroupLayout)          \
  X(wgpuDeviceCreateBuffer)                   \
  X(wgpuDeviceCreateCommandEncoder)           \
  X(wgpuDeviceCreateComputePipeline)          \
  X(wgpuDeviceCreatePipelineLayout)           \
  X(wgpuDeviceCreateQuerySet)                 \
  X(wgpuDeviceCreateShaderModule)             \
  X(wgpuDeviceGetLimits)                      \
  X(wgpuDeviceGetQueue)                       \
  X(wgpuDeviceHasFeature)                     \
  X(wgpuDevicePoll)                           \
  X(wgpuDevicePopErrorScope)                  \
  X(wgpuDevicePushErrorScope)                 \
  X(wgpuDeviceRelease)                        \
  X(wgpuGetVersion)                           \
  X(wgpuInstanceEnumerateAdapters)            \
  X(wgpuPipelineLayoutRelease)                \
  X(wgpuQuerySetRelease)                      \
  X(wgpuQueueGetTimestampPeriod)              \
  X(wgpuQueueOnSubmittedWorkDone)             \
  X(wgpuQueueRelease)                         \
  X(wgpuQueueSubmit)                          \
  X(wgpuQueueWriteBuffer)                     \
  X(wgpuShaderModuleRelease)

namespace kiln::webgpu {

struct Api {
  // NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define KILN_DECLARE(name) decltype(&::name) name = nullptr;
  KILN_WGPU_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE
};

/// From the first of the paths that works. Throws BackendUnavailable with the reasons if none does.
Api load_api(const std::vector<std::string>& paths);

template <class T>
using Owned = std::shared_ptr<std::remove_pointer_t<T>>;

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }
std::string text_of(WGPUStringView view);

}  // namespace kiln::webgpu
