// What another library would do with WebGPU itself. What it makes lasts until the program ends.
#pragma once

#include <cstdint>
#include <kiln/webgpu.hpp>
#include <vector>

namespace kiln::testing::foreign {

inline constexpr std::uint32_t copy_from = 0x4;
inline constexpr std::uint32_t copy_to = 0x8;
inline constexpr std::uint32_t storage = 0x80;

/// With the least limits that WebGPU promises: 8 storage bindings, of 128 MiB.
webgpu::DeviceHandle open_device();
void destroy_device(webgpu::DeviceHandle device);

webgpu::BufferHandle create_buffer(webgpu::DeviceHandle device, const std::vector<int>& values,
                                   std::uint32_t usage = storage | copy_from | copy_to);
void destroy_buffer(webgpu::BufferHandle buffer);

void write(webgpu::QueueHandle queue, webgpu::NativeBuffer to, const std::vector<int>& values);
std::vector<int> read(webgpu::DeviceHandle device, webgpu::NativeBuffer from, std::size_t count);

}  // namespace kiln::testing::foreign
