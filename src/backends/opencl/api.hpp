// The part of OpenCL 1.2 that kiln calls, found in the system's loader at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace kiln::opencl {

// clang-format off
#define KILN_OPENCL_FUNCTIONS(X)                                                                   \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                    \
  X(clCreateContext) X(clReleaseContext)                                                           \
  X(clCreateCommandQueue) X(clRetainCommandQueue) X(clReleaseCommandQueue)                         \
  X(clGetCommandQueueInfo) X(clFlush) X(clFinish)                                                  \
  X(clCreateBuffer) X(clRetainMemObject) X(clReleaseMemObject) X(clGetMemObjectInfo)               \
  X(clEnqueueMigrateMemObjects) X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject)                   \
  X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer)     \
  X(clEnqueueWriteBufferRect) X(clEnqueueReadBufferRect) X(clEnqueueCopyBufferRect)                \
  X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo) X(clReleaseProgram)      \
  X(clCreateProgramWithBinary) X(clGetProgramInfo)                                                 \
  X(clCreateKernel) X(clSetKernelArg) X(clEnqueueNDRangeKernel) X(clReleaseKernel)                 \
  X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) X(clWaitForEvents)                \
  X(clGetEventInfo) X(clGetEventProfilingInfo) X(clReleaseEvent)
// clang-format on

struct Api {
  /// Throws BackendUnavailable.
  explicit Api(const std::string& loader_path);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define KILN_DECLARE(name) decltype(&::name) name = nullptr;
  KILN_OPENCL_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE
};

/// Owns one reference to an object, given the function that releases it.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Such as "CL_INVALID_VALUE (-30)".
std::string describe(cl_int status);

/// A driver may put off an allocation, so any call can be the one that finds no room.
bool means_no_room(cl_int status);

/// Throws OutOfMemory or DeviceError unless the status is success.
void check(cl_int status, std::string_view action);

/// Calls a function that makes an object, and whose last parameter takes its status.
template <class Handle>
Owned<Handle> create(cl_int (*release)(Handle), std::string_view action, auto function,
                     auto... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> made(function(arguments..., &status), release);
  check(status, action);
  return made;
}

/// Asks one of the clGet...Info functions for a value or a text.
template <class T>
T query(auto function, auto... arguments) {
  constexpr std::string_view action = "answer a query";
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), action);
    value.resize(size);
    check(function(arguments..., size, value.data(), nullptr), action);
    value.erase(value.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  } else {
    check(function(arguments..., sizeof(T), static_cast<void*>(&value), nullptr), action);
  }
  return value;
}

}  // namespace kiln::opencl
