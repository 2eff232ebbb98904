#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "runtime/backend.hpp"
#include "runtime/open_device.hpp"

namespace kiln::runtime {

/// A back end's queue, behind a lock, with the faults of the kernels that it ran.
class Stream {
 public:
  explicit Stream(std::shared_ptr<OpenDevice> device);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  OpenDevice& device() const { return *device_; }
  const std::shared_ptr<OpenDevice>& shared_device() const { return device_; }

  /// Gives `work` the queue to itself.
  void submit(auto work) {
    const std::lock_guard lock(mutex_);
    work(*queue_);
  }

  /// The same, and then waits for all work. Throws KernelFault if a kernel has trapped since the
  /// last wait.
  void submit_and_wait(auto work) {
    const std::lock_guard lock(mutex_);
    work(*queue_);
    wait();
  }

  /// Fills in the LaunchHeader of `arguments`, compiles the variant if need be, and queues it.
  void launch(Variant& variant, const Extent& extent, std::span<std::byte> arguments);

 private:
  void wait();
  std::uint64_t fault_record_address();

  std::shared_ptr<OpenDevice> device_;
  std::mutex mutex_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Memory> fault_record_;
  bool may_have_trapped_ = false;
};

}  // namespace kiln::runtime
