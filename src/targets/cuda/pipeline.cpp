#include "targets/cuda/pipeline.hpp"

#include "builtins/link.hpp"
#include "kiln/error.hpp"
#include "passes/analysis/sizes.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/indirect_arguments.hpp"
#include "passes/lower/memory/split_accesses.hpp"
#include "passes/lower/numbers/sign_operations.hpp"
#include "passes/lower/numbers/wide_multiplies.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/overlap_iterations.hpp"
#include "support/format.hpp"
#include "targets/cuda/printer.hpp"
#include "targets/cuda/shared_memory.hpp"
#include "targets/threads.hpp"

namespace kiln::cuda {
namespace {

constexpr std::uint32_t widest_access = 16;
constexpr std::uint64_t most_local_bytes = std::uint64_t{512} * 1024;

void lower_for_ptx(runtime::KernelCode& kernel, Target target) {
  using namespace passes;
  ir::Module& module = kernel.module;
  builtins::link_builtins(module, {.gpu_approximations = true,
                                   .fast_math = kernel.fast_math,
                                   .half_conversions = true,
                                   .bfloat16_conversions = target.compute_capability >= 80});
  align_shared_variables(module, widest_access);
  optimize(module);
  lower_prints(module, kernel.header_offset);
  lower_traps(module, kernel.header_offset);  // After optimize, which removes most of them.
  backends::lower_to_threads(kernel, widest_access);
  overlap_iterations(module);             // ptxas keeps many such loops rolled.
  assign_address_spaces(module);          // After the last pass that adds a pointer.
  expand_atomics(module);                 // Needs the spaces.
  split_accesses(module, widest_access);  // After the spaces: a pointer in pieces hides its roots.
  // After the spaces too, which draw on what is known about the arguments.
  if (passes_arguments_in_memory(kernel.header_offset)) pass_arguments_in_buffer(module);
  guard_flushing_adds(module);
  pool_shared_variables(module);
  lower_sign_operations(module);
  form_wide_multiplies(module);
  clean_up(module);  // Several of these leave the old form behind as dead code.
}

}  // namespace

std::string generate(runtime::KernelCode& kernel, Target target) {
  lower_for_ptx(kernel, target);
  if (const std::uint64_t bytes = passes::local_bytes(kernel.module); bytes > most_local_bytes) {
    throw UnsupportedFeature(
        format("kernel '{}' has {} bytes of local variables, and CUDA gives a thread at most {}. "
               "Keep its large arrays in a buffer instead.",
               kernel.name, bytes, most_local_bytes));
  }
  return print_ptx(kernel.module, entry_symbol(kernel.name), kernel.group, target);
}

}  // namespace kiln::cuda
