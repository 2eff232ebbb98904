#pragma once

#include <memory>

#include "backends/opencl/device_context.hpp"

namespace kiln::opencl {

std::unique_ptr<runtime::Queue> make_queue(const DeviceContext& context);
std::unique_ptr<runtime::Queue> borrow_queue(const DeviceContext& context, cl_command_queue queue);

}  // namespace kiln::opencl
