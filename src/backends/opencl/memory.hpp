#pragma once

#include <memory>

#include "backends/opencl/device_context.hpp"

namespace kiln::opencl {

// The `native` of each Memory is a cl_mem that is no sub-buffer, and its address is tagged.
std::unique_ptr<runtime::Memory> allocate(DeviceContext& context, std::size_t bytes);
std::unique_ptr<runtime::Memory> borrow_memory(DeviceContext& context, runtime::NativePlace start,
                                               std::size_t bytes);

std::unique_ptr<runtime::PinnedMemory> allocate_pinned(const DeviceContext& context,
                                                       std::size_t bytes);

}  // namespace kiln::opencl
