#pragma once

#include <cstdint>

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"
#include "targets/wasm/place_variables.hpp"
#include "targets/wasm/target.hpp"

namespace kiln::wasm {

struct Plan {
  Layout layout;
  std::uint32_t grain = 1;  ///< The fewest indices that are worth handing to another worker.
};
using Code = targets::CodeWith<Plan>;

/// Gives WebAssembly's text form. That exports
///
///   run(begin: f64, end: f64, data: i32, stack: i32)
///
/// which runs a range of the launch's indices or groups, counted with x fastest.
Code compile(passes::Runner& runner, const targets::Kernel& kernel, const Target& target);

}  // namespace kiln::wasm
