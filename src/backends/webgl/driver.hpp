#pragma once

#include <memory>

#include "runtime/backend.hpp"

namespace kiln::webgl {

std::unique_ptr<runtime::Driver> make_driver();

}  // namespace kiln::webgl
