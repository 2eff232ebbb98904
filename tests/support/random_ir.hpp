#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/module.hpp"

namespace kiln::testing {

/// A module whose entry takes two i32 and an i64, always ends, and does nothing undefined or
/// unspecified. It shows what it has done in its result and its shared variables.
ir::Module random_module(std::uint32_t seed);

/// Interprets such a module on a few fixed arguments, and returns all that can be observed.
std::vector<std::string> observe(const ir::Module& module);

}  // namespace kiln::testing
