#include "targets/shader/pipeline.hpp"

#include <cstddef>

#include "kiln/error.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/workarounds/loop_chains.hpp"
#include "passes/workarounds/opaque_constants.hpp"
#include "support/format.hpp"
#include "targets/inlined_size.hpp"
#include "targets/mesa_limits.hpp"
#include "targets/shader/launch_plan.hpp"
#include "targets/shader/numbers.hpp"

namespace kiln::shader {
namespace {

constexpr std::uint32_t word_bytes = 4;

void check_locals(const runtime::KernelCode& kernel, std::uint64_t largest_local) {
  for (const ir::Variable& variable : kernel.module.variables) {
    if (variable.space != ir::Space::local || variable.size <= largest_local) continue;
    throw UnsupportedFeature(
        format("kernel '{}' has a local variable of {} bytes, and a shader has "
               "room for {}. Keep its large arrays in a buffer instead.",
               kernel.name, variable.size, largest_local));
  }
}

}  // namespace

void start_lowering(runtime::KernelCode& kernel, bool has_fma) {
  link_and_lower_floats(kernel, has_fma && !kernel.quirks.alters_fma);
  passes::merge_accesses(kernel.module, word_bytes);  // For the alignments that it proves.
}

void finish_lowering(runtime::KernelCode& kernel, std::uint32_t longest_array) {
  passes::clean_up(kernel.module);  // First, or every address pays for 64 bits.
  lower_integers(kernel.module);
  backends::keep_shallow(kernel, {});  // After the last pass that adds or folds a branch.
  if (kernel.quirks.cuts_loops)
    passes::break_loop_chains(kernel.module);  // After division, which has loops.
  passes::hide_awkward_constants(
      kernel.module, shader_header_offset(kernel.header_offset) + offsetof(ShaderHeader, zero));
  check_locals(kernel, std::uint64_t{longest_array} * word_bytes);
  backends::check_inlined_size(kernel);
}

}  // namespace kiln::shader
