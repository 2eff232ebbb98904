#pragma once

#include <cstdint>
#include <string>

#include "runtime/backend.hpp"
#include "targets/wasm/place_variables.hpp"
#include "targets/wasm/target.hpp"

namespace kiln::wasm {

/// What running a kernel takes, besides its code. That exports
///
///   run(begin: f64, end: f64, data: i32, stack: i32)
///
/// which runs a range of the launch's indices or groups, counted with x fastest.
struct Plan {
  Layout layout;
  std::uint32_t grain = 1;  ///< The fewest indices that are worth handing to another worker.
};

/// Lowers the kernel's module in place, gives it a Plan, and returns it in WebAssembly's text form.
std::string generate(runtime::KernelCode& kernel, const Target& target);

}  // namespace kiln::wasm
