// Reads the records that KILN_EXPORT leaves, and describes the kernels that they name.
#pragma once

#include <vector>

#include "frontend/extract/unit.hpp"
#include "image/description.hpp"
#include "image/kernel_image.hpp"

namespace kiln::frontend {

struct Exports {
  description::Module description;
  std::vector<KernelImage> kernels;  ///< In its order. Each one's `type_name` is its name there.
};

/// `compiled` is what compile_kernels gave for the same units, which have full debug information.
/// Throws std::runtime_error for a kernel that cannot be exported.
Exports find_exports(const Sources& sources, const std::vector<std::size_t>& launchers,
                     const std::vector<KernelImage>& compiled);

}  // namespace kiln::frontend
