#pragma once

#include <string>
#include <vector>

#include "image/kernel_image.hpp"
#include "kilnc/link_inputs.hpp"
#include "kilnc/platforms/library.hpp"

namespace kiln::kilnc {

struct LinkedKernels {
  std::string table;  ///< An encoded KernelTable.
  std::vector<frontend::HostSymbol> host_symbols;
};

/// The part of the builtins that the kernels can reach, as binary IR.
std::string builtins_for(const std::vector<KernelImage>& kernels);

/// Compiles the kernels that the inputs launch. If a kernel breaks a rule, prints why and throws
/// StepFailed.
LinkedKernels link_kernels(const LinkInputs& inputs, const Library& library);

}  // namespace kiln::kilnc
