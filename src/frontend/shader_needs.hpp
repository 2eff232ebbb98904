#pragma once

#include "image/kernel_image.hpp"

namespace kiln::frontend {

/// From both forms of the kernel's IR.
ShaderNeeds find_shader_needs(const KernelImage& image);

}  // namespace kiln::frontend
