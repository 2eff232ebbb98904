#pragma once

#include <vector>

#include "image/kernel_image.hpp"
#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// The kernels of a program, shared library or page, or those that a link of some objects and
/// archives would have. Throws if a file is none of these.
std::vector<KernelImage> kernels_in(const Words& files);

}  // namespace kiln::kilnc
