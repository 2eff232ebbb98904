#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// About how many 32-bit registers a GPU's thread needs for a function: the most words that are
/// live at once, leaving out conditions and what the arguments hold.
std::uint32_t register_pressure(const ir::Module& module, const ir::Function& function);

}  // namespace kiln::passes
