#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "backends/opencl/api.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// Keeps the event of each of a queue's commands until it has ended. A driver that kills a command
/// may say so only there, while clFinish and later markers succeed. Any thread may use it.
class CommandWatch {
 public:
  /// NVIDIA's driver fails every later wait, and there an event doubles the cost of a launch.
  CommandWatch(const Api& api, const Target& target) : api_(api), is_needed_(!target.is_nvidia) {}

  /// `enqueue` gets the place for an event, or null. Returns its status.
  cl_int watch(auto enqueue) {
    cl_event event = nullptr;
    const cl_int status = enqueue(is_needed_ ? &event : nullptr);
    if (event != nullptr) add(event);
    return status;
  }

  /// How many commands it has been given.
  std::uint64_t count();

  /// Of the first `count` commands, which have ended, the status of one that failed. Each failure
  /// is given once.
  cl_int take_failure(std::uint64_t count);

 private:
  void add(cl_event event);
  void drop_ended();

  const Api& api_;
  const bool is_needed_;
  std::mutex mutex_;
  std::vector<Owned<cl_event>> events_;
  std::uint64_t ended_ = 0;  ///< The commands before those.
  std::size_t most_events_ = 0;
  cl_int failure_ = CL_SUCCESS;
  std::uint64_t failed_command_ = 0;
};

}  // namespace kiln::opencl
