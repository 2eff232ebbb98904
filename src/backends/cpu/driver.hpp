#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace kiln::cpu {

using Notes = std::function<void(const std::string&)>;

/// It takes the first module that works. With none it has a compiler of its own, and notes why.
std::unique_ptr<runtime::Driver> make_driver(const std::vector<std::string>& module_paths_to_try,
                                             const Notes& note = {});

}  // namespace kiln::cpu
