// Carries out portable orders ahead of time.
#pragma once

#include <vector>

#include "image/kernel_image.hpp"

namespace kiln::webgpu {

/// For a page's launch over an extent of that rank, with default options and each view in a buffer
/// of its own. Empty for a kernel whose variants cannot stand in for each other.
std::vector<ReadyMade> ready_made_for(const KernelImage& image, int rank,
                                      const std::string& builtins);

/// The probe, for each device that a page may have.
std::vector<ReadyMade> ready_made_probes();

}  // namespace kiln::webgpu
