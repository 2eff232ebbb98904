#pragma once

#include <concepts>

#include "passes/runner.hpp"

namespace kiln::testing {

/// Applies a pass to a module, or a sequence of passes that takes a runner.
template <class... Arguments>
auto run_passes(const auto& steps, ir::Module& module, const Arguments&... arguments) {
  if constexpr (std::invocable<decltype(steps), passes::Runner&, const Arguments&...>) {
    passes::Runner runner(module);
    return steps(runner, arguments...);
  } else {
    return steps(module, arguments...);
  }
}

}  // namespace kiln::testing
