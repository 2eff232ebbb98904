#pragma once

#include "builtins/helpers.hpp"
#include "builtins/link.hpp"
#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"

namespace kiln::targets {

/// Every pipeline starts with this. If the kernel is to have reproducible maths, links the builtins
/// in the forms that suit every device, and leaves no float operation whose result IEEE 754 does
/// not fix. The rest of the pipeline need only do each as it stands.
void honour_reproducible_math(passes::Runner& runner, const Kernel& kernel);

/// Links the builtins. With fast maths, the kernel's own divisions and roots become approximations.
void link(passes::Runner& runner, const builtins::Options& options);

/// Makes each operation that one of the helpers serves a call of it. Returns whether there was any.
bool link_helpers(passes::Runner& runner, builtins::Helpers helpers);

}  // namespace kiln::targets
