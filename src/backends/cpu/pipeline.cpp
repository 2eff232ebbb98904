#include "backends/cpu/pipeline.hpp"

#include "backends/cpu/printer.hpp"
#include "builtins/link.hpp"
#include "kiln/error.hpp"
#include "passes/lower/launch_index.hpp"
#include "passes/lower/prints.hpp"
#include "passes/lower/traps.hpp"
#include "passes/lower/wrap_promises.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"

namespace kiln::cpu {
namespace {

void lower_for_llvm(runtime::KernelCode& kernel) {
  using namespace passes;
  ir::Module& module = kernel.module;
  builtins::link_builtins(module, {});
  optimize(module);
  restrict_wrap_promises(module);  // After optimize, which draws on them.
  lower_prints(module, kernel.header_offset);
  lower_traps(module, kernel.header_offset);  // After optimize, which removes most of them.
  lower_launch_index_to_loop(module);         // Last: its counter's promise holds, and must stay.
}

bool works_in_groups(const ir::Module& module) {
  bool found = static_cast<bool>(module.find_variable(ir::Space::shared));
  for (const ir::Function& function : module.functions) {
    function.walk([&](const ir::Instruction& instruction) {
      found |= info(instruction.op).immediate == ir::Immediate::axis;
    });
  }
  return found;
}

}  // namespace

std::string generate(runtime::KernelCode& kernel) {
  lower_for_llvm(kernel);
  if (works_in_groups(kernel.module)) {
    throw UnsupportedFeature(format(
        "kernel '{}' uses groups of threads, which the cpu back end does not have", kernel.name));
  }
  return print_llvm(kernel.module);
}

}  // namespace kiln::cpu
