#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "backends/opencl/devices.hpp"

namespace kiln::opencl {

/// Gives each cl_mem the tag that pointers into it carry, and finds it again at a launch.
class BufferTags {
 public:
  /// One cl_mem has one tag, however many times it is added.
  std::uint64_t add(cl_mem buffer);
  void remove(std::uint64_t tag);

  /// Null for a pointer into no buffer.
  cl_mem find(std::uint64_t pointer) const;

 private:
  struct Entry {
    cl_mem buffer = nullptr;
    std::size_t users = 0;
  };

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;  ///< From the first tag up.
  std::vector<std::uint64_t> unused_tags_;
  std::map<cl_mem, std::uint64_t> tags_;
};

/// An OpenCL context of one device, with what all that is made in it shares.
class DeviceContext {
 public:
  DeviceContext(const Api& its_api, DeviceInfo its_device);

  cl_context handle() const { return context_.get(); }

  /// For allocations, so that they wait for no user's work.
  cl_command_queue service_queue() const { return service_queue_.get(); }

  /// Throws DeviceLost if a call failed with `status` because the context does no more work.
  void check_not_lost(cl_int status) const;

  /// Throws DeviceLost, OutOfMemory or DeviceError unless the status is success.
  void check(cl_int status, std::string_view action) const;

  /// The same for the status of work that was queued earlier.
  void check_work(cl_int status) const;

  Owned<cl_command_queue> create_queue(cl_command_queue_properties properties) const;
  Owned<cl_mem> create_buffer(cl_mem_flags flags, std::size_t bytes) const;
  Owned<cl_mem> create_read_only_copy(const void* data, std::size_t bytes) const;

  const Api api;
  const DeviceInfo device;
  BufferTags tags;

 private:
  Owned<cl_context> create_context() const;

  Owned<cl_context> context_;
  Owned<cl_command_queue> service_queue_;
};

}  // namespace kiln::opencl
