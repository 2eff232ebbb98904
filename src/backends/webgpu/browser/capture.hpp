#pragma once

#include "runtime/drivers.hpp"

namespace kiln::webgpu {

extern const runtime::PictureReader picture_reader;

}  // namespace kiln::webgpu
