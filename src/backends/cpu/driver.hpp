#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace kiln::cpu {

/// Runs kernels on the host's cores. When devices are first listed, it loads the first of these
/// files that is a CPU module of this version of kiln.
std::unique_ptr<runtime::Driver> make_driver(std::vector<std::string> module_paths_to_try);

}  // namespace kiln::cpu
