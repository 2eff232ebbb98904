#pragma once

#include <string>
#include <vector>

#include "kilnc/link_inputs.hpp"

namespace kiln::kilnc {

struct LinkedKernels {
  std::string table;  ///< An encoded KernelTable.
  std::vector<frontend::HostSymbol> host_symbols;
};

/// Compiles the kernels that the inputs launch. `modules` is the table's library directory. If a
/// kernel breaks a rule, prints why and throws StepFailed.
LinkedKernels link_kernels(const LinkInputs& inputs, const std::string& modules);

}  // namespace kiln::kilnc
