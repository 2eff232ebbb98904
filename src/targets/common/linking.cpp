#include "targets/common/linking.hpp"

#include "builtins/link.hpp"
#include "passes/lower/numbers/approximate_floats.hpp"
#include "passes/lower/numbers/helper_calls.hpp"
#include "passes/lower/numbers/reproducible_floats.hpp"

namespace kiln::targets {

using builtins::link_builtins;

void honour_reproducible_math(passes::Runner& runner, const Kernel& kernel) {
  if (!kernel.reproducible_math) return;
  runner.run<link_builtins>(builtins::Options{.extended = true});
  runner.run<passes::make_floats_reproducible>();
}

void link(passes::Runner& runner, const builtins::Options& options) {
  if (options.approximates()) runner.run<passes::approximate_floats>();  // Not the builtins' own.
  runner.run<link_builtins>(options);
}

bool link_helpers(passes::Runner& runner, builtins::Helpers helpers) {
  if (!runner.run<passes::call_helpers>(helpers)) return false;
  link(runner, {});
  return true;
}

}  // namespace kiln::targets
