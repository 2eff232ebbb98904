#include "webgpu/foreign.hpp"

#include "runtime/tasks/browser/page.hpp"

namespace kiln::testing::foreign {

using webgpu::BufferHandle;
using webgpu::DeviceHandle;

extern "C" {
void foreign_open_device(DeviceHandle* opened);
void foreign_destroy(void* object);
BufferHandle foreign_create_buffer(DeviceHandle device, const int* values, std::size_t count,
                                   std::uint32_t usage);
void foreign_write(webgpu::QueueHandle queue, BufferHandle to, std::size_t offset,
                   const int* values, std::size_t count);
void foreign_read(DeviceHandle device, BufferHandle from, std::size_t offset, int* values,
                  std::size_t count, bool* is_done);
}

DeviceHandle open_device() {
  DeviceHandle device = nullptr;
  foreign_open_device(&device);
  runtime::browser::block_until([&] { return device != nullptr; });
  return device;
}

void destroy_device(DeviceHandle device) { foreign_destroy(device); }

BufferHandle create_buffer(DeviceHandle device, const std::vector<int>& values,
                           std::uint32_t usage) {
  return foreign_create_buffer(device, values.data(), values.size(), usage);
}

void destroy_buffer(BufferHandle buffer) { foreign_destroy(buffer); }

void write(webgpu::QueueHandle queue, webgpu::NativeBuffer to, const std::vector<int>& values) {
  foreign_write(queue, to.buffer, static_cast<std::size_t>(to.byte_offset), values.data(),
                values.size());
}

std::vector<int> read(DeviceHandle device, webgpu::NativeBuffer from, std::size_t count) {
  std::vector<int> values(count);
  bool is_done = false;
  foreign_read(device, from.buffer, static_cast<std::size_t>(from.byte_offset), values.data(),
               count, &is_done);
  runtime::browser::block_until([&] { return is_done; });
  return values;
}

}  // namespace kiln::testing::foreign
