// An OpenCL loader with three platforms. The first fails every call. The second has a device that
// cannot be described, one that is too old, and an embedded one whose floats are not IEEE's. The
// third has a modest GPU that will not open, and an emulated FPGA.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>

// OpenCL's headers choose these names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct _cl_device_id {
  std::string_view version;
  std::string_view name = "modest";
  std::string_view profile = "FULL_PROFILE";
  cl_device_type type = CL_DEVICE_TYPE_GPU;
};
struct _cl_platform_id {
  std::span<_cl_device_id> devices;
};
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

std::array<_cl_device_id, 5> devices{{
    {""},
    {"OpenCL C 1.1"},
    {"OpenCL C 1.2", "tiny", "EMBEDDED_PROFILE"},
    {"OpenCL C 1.2"},
    {"OpenCL C 1.2", "FPGA Emulation Device", "FULL_PROFILE", CL_DEVICE_TYPE_ACCELERATOR},
}};
std::array<_cl_platform_id, 3> platforms{
    {{}, {std::span(devices).first(3)}, {std::span(devices).last(2)}}};

template <class T>
cl_int list(std::span<T> items, cl_uint room, T** handles, cl_uint* count) {
  if (count != nullptr) *count = static_cast<cl_uint>(items.size());
  for (cl_uint index = 0; index < room; ++index) handles[index] = &items[index];
  return CL_SUCCESS;
}

cl_int answer(std::string_view bytes, std::size_t room, void* value, std::size_t* size) {
  if (size != nullptr) *size = bytes.size();
  if (value != nullptr) std::memcpy(value, bytes.data(), std::min(room, bytes.size()));
  return CL_SUCCESS;
}

}  // namespace

extern "C" {

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* handles, cl_uint* count) {
  const bool hides_last = std::getenv("MOCK_HAS_NO_GOOD_DEVICE") != nullptr;
  return list(std::span(platforms.data(), hides_last ? 2 : 3), room, handles, count);
}

cl_int clGetPlatformInfo(cl_platform_id /*platform*/, cl_platform_info /*name*/, std::size_t room,
                         void* value, std::size_t* size) {
  return answer("Mock", room, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type /*type*/, cl_uint room,
                      cl_device_id* handles, cl_uint* count) {
  if (platform->devices.empty()) return CL_OUT_OF_RESOURCES;
  return list(platform->devices, room, handles, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                       std::size_t* size) {
  if (device->version.empty()) return CL_INVALID_DEVICE;
  const auto number = [&](cl_ulong each) {
    const std::array all{each, each, each};
    return answer({reinterpret_cast<const char*>(all.data()), sizeof all}, room, value, size);
  };
  switch (name) {
    case CL_DEVICE_NAME: return answer(device->name, room, value, size);
    case CL_DRIVER_VERSION: return answer("1.0", room, value, size);
    case CL_DEVICE_PROFILE: return answer(device->profile, room, value, size);
    case CL_DEVICE_OPENCL_C_VERSION: return answer(device->version, room, value, size);
    case CL_DEVICE_EXTENSIONS:
      return answer("cl_khr_int64_base_atomics cles_khr_int64", room, value, size);
    case CL_DEVICE_TYPE: return number(device->type);
    case CL_DEVICE_SINGLE_FP_CONFIG: return number(CL_FP_ROUND_TO_ZERO);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return number(3);
    default: return number(1024);
  }
}

cl_context clCreateContext(const cl_context_properties* /*properties*/, cl_uint /*count*/,
                           const cl_device_id* /*devices*/,
                           void (* /*notify*/)(const char*, const void*, std::size_t, void*),
                           void* /*user_data*/, cl_int* status) {
  *status = CL_DEVICE_NOT_AVAILABLE;
  return nullptr;
}
}
