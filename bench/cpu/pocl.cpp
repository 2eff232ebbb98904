// The workloads that use groups, written by hand in OpenCL C, on PoCL's CPU device.

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <array>
#include <stdexcept>
#include <type_traits>

#include "../peer.hpp"
#include "../workloads/n_body.hpp"

namespace bench::peer {
namespace {

constexpr std::size_t tile_size = 32;

constexpr const char* source = R"(
__kernel void sgemm(int n, __global const float* a, __global const float* b, __global float* c) {
  __local float a_tile[TILE][TILE];
  __local float b_tile[TILE][TILE];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

__kernel void n_body(int n, __global const float4* bodies, __global float4* accelerations) {
  __local float4 tile[BLOCK];
  const int own = get_local_id(0);
  const float4 self = bodies[get_global_id(0)];
  float x = 0, y = 0, z = 0;
  for (int start = 0; start < n; start += BLOCK) {
    tile[own] = bodies[start + own];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < BLOCK; ++j) {
      const float4 other = tile[j];
      const float dx = other.x - self.x;
      const float dy = other.y - self.y;
      const float dz = other.z - self.z;
      const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
      const float scale = other.w * inverse * inverse * inverse;
      x += dx * scale;
      y += dy * scale;
      z += dz * scale;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[get_global_id(0)] = (float4)(x, y, z, 0);
}

__kernel void tiled_sum(__global const float* in, __global float* sums) {
  __local float tile[BLOCK];
  const int own = get_local_id(0);
  tile[own] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = BLOCK / 2; step > 0; step /= 2) {
    if (own < step) tile[own] += tile[own + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (own == 0) sums[get_group_id(0)] = tile[0];
})";

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

/// Calls a function that makes an object, and gives its status through its last parameter.
auto make(auto create, auto... arguments) {
  cl_int status = CL_SUCCESS;
  auto object = create(arguments..., &status);
  check(status);
  return object;
}

std::string version_of(cl_platform_id platform) {
  std::array<char, 512> text{};
  check(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, text.size(), text.data(), nullptr));
  return text.data();
}

cl_platform_id find_pocl() {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr && version_of(platform).find("PoCL") != std::string::npos)
      return platform;
  }
  throw std::runtime_error("PoCL was not found; install pocl-opencl-icd");
}

struct Device {
  Device() {
    cl_device_id id = nullptr;
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &id, nullptr));
    context = make(clCreateContext, nullptr, 1U, &id, nullptr, nullptr);
    queue = make(clCreateCommandQueueWithProperties, context, id, nullptr);
    const char* text = source;
    program = make(clCreateProgramWithSource, context, 1U, &text, nullptr);
    const std::string options = "-DTILE=" + std::to_string(tile_size) +
                                " -DBLOCK=" + std::to_string(block_size) +
                                " -DSOFTENING=" + std::to_string(softening) + "f";
    check(clBuildProgram(program, 1, &id, options.c_str(), nullptr, nullptr));
  }

  cl_platform_id platform = find_pocl();
  cl_context context;
  cl_command_queue queue;
  cl_program program;
};

const Device& device() {
  static const Device opened;
  return opened;
}

using Size = std::array<std::size_t, 2>;

void launch(cl_kernel kernel, Size threads, Size group, auto... arguments) {
  cl_uint index = 0;
  const auto set = [&]<class T>(T argument) {
    if constexpr (std::is_pointer_v<T>) {
      check(clSetKernelArgSVMPointer(kernel, index++, argument));
    } else {
      check(clSetKernelArg(kernel, index++, sizeof argument, &argument));
    }
  };
  (set(arguments), ...);
  check(clEnqueueNDRangeKernel(device().queue, kernel, 2, nullptr, threads.data(), group.data(), 0,
                               nullptr, nullptr));
}

}  // namespace

bool is_on_host() { return true; }
std::string name() { return "PoCL"; }
std::string compiler() { return version_of(device().platform); }

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = clSVMAlloc(device().context, CL_MEM_READ_WRITE, bytes, 0);
  if (memory == nullptr) throw std::runtime_error("out of memory");
  return {memory, [](void* pointer) { clSVMFree(device().context, pointer); }};
}

void copy(void* to, const void* from, std::size_t bytes) {
  check(clEnqueueSVMMemcpy(device().queue, CL_TRUE, to, from, bytes, 0, nullptr, nullptr));
}

void synchronize() { check(clFinish(device().queue)); }

void sgemm(int n, const float* a, const float* b, float* c) {
  static auto* const kernel = make(clCreateKernel, device().program, "sgemm");
  launch(kernel, {std::size_t(n), std::size_t(n)}, {tile_size, tile_size}, n, a, b, c);
}

void n_body(int n, const float* bodies, float* accelerations) {
  static auto* const kernel = make(clCreateKernel, device().program, "n_body");
  launch(kernel, {std::size_t(n), 1}, {block_size, 1}, n, bodies, accelerations);
}

void tiled_sum(int n, const float* in, float* sums) {
  static auto* const kernel = make(clCreateKernel, device().program, "tiled_sum");
  launch(kernel, {std::size_t(n), 1}, {block_size, 1}, in, sums);
}

}  // namespace bench::peer
