#pragma once

#include "image/kernel_image.hpp"
#include "passes/optimize/specialize.hpp"

namespace kiln::targets {

/// What holds for any arguments: its views may overlap, and start anywhere.
passes::Specialization general_specialization(const ArgumentLayout& layout);

}  // namespace kiln::targets
