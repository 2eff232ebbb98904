#pragma once

#include <memory>
#include <string>

#include "os/shared_library.hpp"
#include "runtime/backend.hpp"

namespace kiln::opencl {

/// Throws BackendUnavailable if the loader is missing or leads to no device that kiln can use.
std::unique_ptr<runtime::Driver> make_driver(
    const std::string& loader_path = os::library_name("libOpenCL.so.1", "OpenCL.dll"));

}  // namespace kiln::opencl
