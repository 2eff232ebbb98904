#pragma once

#include <memory>

#include "runtime/drivers.hpp"

namespace kiln::webgpu {

/// native/ and browser/ each define it.
std::unique_ptr<runtime::Driver> make_driver(const runtime::DriverSettings& settings);

}  // namespace kiln::webgpu
