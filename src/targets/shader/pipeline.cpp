#include "targets/shader/pipeline.hpp"

#include <cstddef>

#include "passes/optimize/optimize.hpp"
#include "passes/workarounds/bypasses.hpp"
#include "passes/workarounds/loop_chains.hpp"
#include "passes/workarounds/opaque_constants.hpp"
#include "targets/common/inlined_size.hpp"
#include "targets/common/mesa_limits.hpp"
#include "targets/common/steady_integers.hpp"
#include "targets/shader/launch_plan.hpp"
#include "targets/shader/numbers.hpp"

namespace kiln::shader {

using namespace passes;
using targets::Kernel;

namespace {

std::uint32_t zero_offset(const Kernel& kernel) {
  return shader_header_offset(kernel.header_offset) + offsetof(ShaderHeader, zero);
}

}  // namespace

void start_lowering(Runner& runner, const Kernel& kernel, const Language& language,
                    const targets::Wishlist& wishes) {
  const Arithmetic& arithmetic = language.arithmetic;
  link_and_optimize(runner, kernel, language);
  // Without a true fma, keeping the bits of floats costs every variant some barriers.
  if (arithmetic.has_true_fma || kernel.is_watched) {
    targets::fold_steady_integers(runner, kernel, wishes, /*fuses=*/arithmetic.has_true_fma);
  }
  emulate_floats(runner, arithmetic);
}

void finish_lowering(Runner& runner, const Kernel& kernel, const Language& language,
                     NestingLimits nesting) {
  clean_up(runner);  // First, or every address pays for 64 bits.
  lower_integers(runner, language.arithmetic);
  if (!language.arithmetic.has_doubles) runner.establish("lower_integers", {no_f64, no_i64});
  // After the last pass that folds a branch.
  targets::keep_shallow(runner, kernel, language.quirks, nesting);
  runner.run<hide_awkward_constants>(zero_offset(kernel));
  targets::check_inlined_size(runner.module, kernel);
}

void break_chains_of_loops(Runner& runner, const Kernel& kernel) {
  runner.run<break_loop_chains>();
  runner.run<hide_awkward_constants>(zero_offset(kernel));
}

void bypass_runs_of_branches(Runner& runner, const Kernel& kernel) {
  if (runner.run<add_bypasses>(/*most_forks=*/12))
    runner.run<hide_awkward_constants>(zero_offset(kernel));
}

}  // namespace kiln::shader
