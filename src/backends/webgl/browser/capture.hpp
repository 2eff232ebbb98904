#pragma once

#include "runtime/drivers.hpp"

namespace kiln::webgl {

extern const runtime::PictureReader picture_reader;

}  // namespace kiln::webgl
