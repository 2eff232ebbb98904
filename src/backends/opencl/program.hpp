#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "backends/opencl/command_watch.hpp"
#include "backends/opencl/device_context.hpp"
#include "targets/opencl/pipeline.hpp"

namespace kiln::opencl {

/// A kernel that the driver has built.
class BuiltKernel final : public runtime::Program {
 public:
  BuiltKernel(const DeviceContext& context, const Code& code, const std::string& binary);

  void enqueue(cl_command_queue queue, CommandWatch& commands, const runtime::Launch& launch) const;
  std::string binary() const override;

 private:
  Owned<cl_program> create_program(const std::string& source, const std::string& binary) const;
  Owned<cl_kernel> build(const std::string& options) const;
  void set_argument(std::size_t index, std::size_t size, const void* value) const;
  void set_buffer(std::size_t index, cl_mem buffer) const;
  void enqueue_grid(cl_command_queue queue, CommandWatch& commands,
                    std::span<const std::byte> arguments,
                    const std::array<unsigned, 3>& groups) const;

  const DeviceContext& context_;
  std::string name_;
  runtime::Tiling tiling_;
  Plan plan_;
  Owned<cl_mem> constants_{nullptr, nullptr};
  Owned<cl_program> program_;
  Owned<cl_kernel> kernel_;
  mutable std::mutex mutex_;  ///< A cl_kernel holds its arguments, and queues share it.
  mutable std::vector<std::byte> padded_arguments_ = std::vector<std::byte>(plan_.argument_bytes);
};

}  // namespace kiln::opencl
