#include "targets/cpu/pipeline.hpp"

#include "builtins/link.hpp"
#include "passes/analysis/grain.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "passes/vectorize/vectorize.hpp"
#include "targets/cpu/printer.hpp"

namespace kiln::cpu {
namespace {

Plan lower_for_llvm(runtime::KernelCode& kernel, const passes::VectorTarget& vectors) {
  using namespace passes;
  ir::Module& module = kernel.module;
  builtins::link_builtins(module, {});
  optimize(module);
  lower_prints(module, kernel.header_offset);
  lower_traps(module, kernel.header_offset);  // After optimize, which removes most of them.
  const std::uint32_t grain = grain_of(module);
  const std::uint32_t lanes = lower_to_vector_rows(module, vectors, kernel.header_offset);
  if (module.group_size) {
    // Shared memory is now local to one worker, so its atomics can be plain accesses.
    assign_address_spaces(module);
    expand_atomics(module);
    remove_dead_code(module);
  }
  return {grain, module.group_size ? 1 : lanes};
}

}  // namespace

std::string generate(runtime::KernelCode& kernel, const Target& target) {
  kernel.plan = lower_for_llvm(kernel, target.vectors);
  return print_llvm(kernel.module, target);
}

}  // namespace kiln::cpu
