#include "targets/shader/pipeline.hpp"

#include <cstddef>

#include "kiln/error.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/workarounds/loop_chains.hpp"
#include "passes/workarounds/opaque_constants.hpp"
#include "support/format.hpp"
#include "targets/common/inlined_size.hpp"
#include "targets/common/linking.hpp"
#include "targets/common/mesa_limits.hpp"
#include "targets/shader/launch_plan.hpp"
#include "targets/shader/numbers.hpp"

namespace kiln::shader {

using namespace passes;
using targets::Kernel;

namespace {

constexpr std::uint32_t word_bytes = 4;

void check_locals(const ir::Module& module, const Kernel& kernel, const Language& language) {
  const std::uint64_t largest = std::uint64_t{language.longest_array} * word_bytes;
  for (const ir::Variable& variable : module.variables) {
    if (variable.space != ir::Space::local || variable.size <= largest) continue;
    throw UnsupportedFeature(
        format("kernel '{}' has a local variable of {} bytes, and a shader has "
               "room for {}. Keep its large arrays in a buffer instead.",
               kernel.name, variable.size, largest));
  }
}

}  // namespace

void start_lowering(Runner& runner, const Kernel& kernel, const Language& language) {
  targets::honour_reproducible_math(runner, kernel);
  link_and_lower_floats(runner, kernel, language.has_fma && !language.quirks.alters_fma);
  runner.run<merge_accesses>(word_bytes);  // For the alignments that it proves.
}

void finish_lowering(Runner& runner, const Kernel& kernel, const Language& language) {
  clean_up(runner);  // First, or every address pays for 64 bits.
  lower_integers(runner);
  runner.establish("lower_integers", {no_i64});
  // After the last pass that folds a branch.
  targets::keep_shallow(runner, kernel, language.quirks, {});
  if (language.quirks.cuts_loops) runner.run<break_loop_chains>();  // Division has added loops.
  runner.run<hide_awkward_constants>(shader_header_offset(kernel.header_offset) +
                                     std::uint32_t{offsetof(ShaderHeader, zero)});
  check_locals(runner.module, kernel, language);
  targets::check_inlined_size(runner.module, kernel);
}

}  // namespace kiln::shader
