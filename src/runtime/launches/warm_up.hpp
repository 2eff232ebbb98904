#pragma once

#include <memory>

#include "kiln/task.hpp"
#include "runtime/devices/open_device.hpp"

namespace kiln::runtime {

/// Compiles a variant while the caller goes on. native/ does so on other threads, and browser/
/// in a worker.
Task<> warm_up(const std::shared_ptr<OpenDevice>& device, Variant& variant);

}  // namespace kiln::runtime
