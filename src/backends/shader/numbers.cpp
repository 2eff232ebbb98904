#include "backends/shader/numbers.hpp"

#include <algorithm>

#include "builtins/helpers.hpp"
#include "builtins/link.hpp"
#include "passes/lower/wide_integers.hpp"
#include "passes/optimize/optimize.hpp"

namespace kiln::shader {

void link_and_lower_floats(runtime::KernelCode& kernel) {
  builtins::link_builtins(kernel.module, {});
  passes::optimize(kernel.module);
}

void lower_integers(ir::Module& module) {
  using namespace passes;
  const auto multiplies_high = [](const ir::Function& function) {
    return function.contains(ir::Op::umul_high);
  };
  // Folding the halves can show that a divisor is constant, which makes another umul_high.
  do {
    narrow_divisions(module);
    clean_up(module);  // So that dead divisions link nothing.
    if (call_helpers(module, builtins::wide_integer_helpers())) builtins::link_builtins(module, {});
    lower_wide_integers(module);
    clean_up(module);
  } while (std::ranges::any_of(module.functions, multiplies_high));
}

}  // namespace kiln::shader
