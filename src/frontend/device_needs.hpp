#pragma once

#include "image/kernel_image.hpp"
#include "ir/module.hpp"

namespace kiln::frontend {

DeviceNeeds find_device_needs(const ir::Module& kernel);

}  // namespace kiln::frontend
