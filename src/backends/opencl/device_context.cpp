#include "backends/opencl/device_context.hpp"

#include <array>
#include <utility>

#include "image/tagged_pointer.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::opencl {

using tagged_pointer::first_buffer_tag;

constexpr std::string_view find_the_access =
    "If a kernel may have gone out of bounds, run it on the debug back end or in checked mode to "
    "find where.";

std::uint64_t BufferTags::add(cl_mem buffer) {
  const std::lock_guard lock(mutex_);
  if (const auto known = tags_.find(buffer); known != tags_.end()) {
    ++entries_[known->second - first_buffer_tag].users;
    return known->second;
  }
  if (unused_tags_.empty()) {
    if (first_buffer_tag + entries_.size() == tagged_pointer::tag_limit) {
      throw OutOfMemory(format("an OpenCL accelerator can have {} buffers at once, and has as many",
                               entries_.size()));
    }
    unused_tags_.push_back(first_buffer_tag + entries_.size());
    entries_.emplace_back();
  }
  const std::uint64_t tag = unused_tags_.back();
  unused_tags_.pop_back();
  entries_[tag - first_buffer_tag] = {buffer, 1};
  return tags_[buffer] = tag;
}

void BufferTags::remove(std::uint64_t tag) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[tag - first_buffer_tag];
  if (--entry.users != 0) return;
  tags_.erase(std::exchange(entry.buffer, nullptr));
  unused_tags_.push_back(tag);
}

cl_mem BufferTags::find(std::uint64_t pointer) const {
  const std::uint64_t index = tagged_pointer::tag_of(pointer) - first_buffer_tag;
  const std::lock_guard lock(mutex_);
  return index < entries_.size() ? entries_[index].buffer : nullptr;
}

DeviceContext::DeviceContext(const Api& its_api, DeviceInfo its_device)
    : api(its_api),
      device(std::move(its_device)),
      context_(create_context()),
      service_queue_(create_queue(0)) {}

Owned<cl_context> DeviceContext::create_context() const {
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform), 0};
  return create(api.clReleaseContext, "open the device", api.clCreateContext, properties.data(), 1U,
                &device.id, nullptr, nullptr);
}

void DeviceContext::check_not_lost(cl_int status) const {
  // OpenCL has no status for a loss, so this asks a queue that has run no kernel.
  if (status == CL_SUCCESS || means_no_room(status)) return;
  const cl_int probe = api.clFinish(service_queue());
  if (probe == CL_SUCCESS || means_no_room(probe)) return;
  throw DeviceLost(
      format("the OpenCL device was lost, and its buffers with it: {}. Create a new accelerator, "
             "or restart the program if the driver opens none. {}",
             describe(status), find_the_access));
}

void DeviceContext::check(cl_int status, std::string_view action) const {
  check_not_lost(status);
  opencl::check(status, action);
}

void DeviceContext::check_work(cl_int status) const {
  if (status == CL_SUCCESS) return;
  if (means_no_room(status)) opencl::check(status, "find room for a buffer");
  check_not_lost(status);
  throw DeviceError(
      format("work on the OpenCL device failed: {}. {}", describe(status), find_the_access));
}

Owned<cl_command_queue> DeviceContext::create_queue(cl_command_queue_properties properties) const {
  return create(api.clReleaseCommandQueue, "create a queue", api.clCreateCommandQueue, handle(),
                device.id, properties);
}

Owned<cl_mem> DeviceContext::create_buffer(cl_mem_flags flags, std::size_t bytes) const {
  // Some drivers give more than they promise, so only they can refuse less than the whole memory.
  const auto memory = static_cast<std::uint64_t>(device.properties.memory_bytes);
  cl_int status = CL_INVALID_BUFFER_SIZE;
  Owned<cl_mem> buffer(nullptr, api.clReleaseMemObject);
  if (bytes <= std::min(memory, tagged_pointer::offset_mask)) {
    buffer.reset(api.clCreateBuffer(handle(), flags, bytes, nullptr, &status));
  }
  if (status == CL_SUCCESS) return buffer;
  check_not_lost(status);
  throw OutOfMemory(
      format("OpenCL could not allocate {} bytes: {}. The device has {}, and promises up to {} in "
             "one buffer",
             bytes, describe(status), memory, device.largest_allocation));
}

Owned<cl_mem> DeviceContext::create_read_only_copy(const void* data, std::size_t bytes) const {
  return create(api.clReleaseMemObject, "copy a kernel's arguments or constants",
                api.clCreateBuffer, handle(), cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR},
                bytes, const_cast<void*>(data));
}

}  // namespace kiln::opencl
