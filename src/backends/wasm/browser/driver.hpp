#pragma once

#include <memory>
#include <optional>

#include "runtime/backend.hpp"

namespace kiln::wasm {

/// Each accelerator gets up to `workers`, or by default one for each core. Without cross-origin
/// isolation it gets one.
std::unique_ptr<runtime::Driver> make_driver(std::optional<int> workers);

}  // namespace kiln::wasm
