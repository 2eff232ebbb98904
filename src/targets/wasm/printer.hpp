#pragma once

#include <string>

#include "ir/module.hpp"
#include "targets/wasm/target.hpp"

namespace kiln::wasm {

/// The text imports `kiln.memory`, and exports the
/// entry as `run`.
std::string print_wasm(const ir::Module& module, const Target& target);

}  // namespace kiln::wasm
