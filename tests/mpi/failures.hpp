#pragma once

#include <string_view>

namespace kiln::testing {

/// Runs a program in which the last rank goes wrong in the way named, while the others go on.
int run_failure(std::string_view name);

}  // namespace kiln::testing
