#pragma once

#include <string>

#include "kilnc/link_inputs.hpp"

namespace kiln::kilnc {

/// Compiles the kernels that the inputs launch, and gives an encoded KernelTable. `modules` is its
/// library directory. If a kernel breaks a rule, prints why and throws StepFailed.
std::string kernel_table(const LinkInputs& inputs, const std::string& modules);

}  // namespace kiln::kilnc
