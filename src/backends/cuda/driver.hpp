#pragma once

#include <memory>

#include "runtime/backend.hpp"

namespace kiln::cuda {

/// Runs kernels on NVIDIA GPUs, as PTX. NVIDIA's driver is loaded when devices are first listed.
std::unique_ptr<runtime::Driver> make_driver();

}  // namespace kiln::cuda
