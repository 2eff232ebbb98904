#include "backends/cpu/pipeline.hpp"

#include "backends/cpu/printer.hpp"
#include "builtins/link.hpp"
#include "passes/lower/address_spaces.hpp"
#include "passes/lower/atomics.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/thread_loops.hpp"
#include "passes/lower/launch_index.hpp"
#include "passes/lower/prints.hpp"
#include "passes/lower/traps.hpp"
#include "passes/lower/wrap_promises.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/remove_dead_code.hpp"

namespace kiln::cpu {
namespace {

void lower_groups(ir::Module& module, std::uint32_t header_offset) {
  using namespace passes;
  lower_exchanges(module, warp_size);
  lower_groups_to_loops(module, warp_size, header_offset);
  // Shared memory is now local to one worker, so its atomics can be plain accesses.
  assign_address_spaces(module);
  expand_atomics(module);
  remove_dead_code(module);
}

void lower_for_llvm(runtime::KernelCode& kernel) {
  using namespace passes;
  ir::Module& module = kernel.module;
  builtins::link_builtins(module, {});
  optimize(module);
  restrict_wrap_promises(module);  // After optimize, which draws on them.
  lower_prints(module, kernel.header_offset);
  lower_traps(module, kernel.header_offset);  // After optimize, which removes most of them.
  if (module.group_size) lower_groups(module, kernel.header_offset);
  lower_launch_index_to_loop(module);  // Last: its counter's promise holds, and must stay.
}

}  // namespace

std::string generate(runtime::KernelCode& kernel) {
  lower_for_llvm(kernel);
  return print_llvm(kernel.module);
}

}  // namespace kiln::cpu
