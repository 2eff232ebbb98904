#pragma once

#include <memory>

#include "runtime/backend.hpp"

namespace kiln::debug {

/// Calls the function that the host compiler made, so breakpoints and sanitizers work in kernels.
std::unique_ptr<runtime::Driver> make_driver();

}  // namespace kiln::debug
