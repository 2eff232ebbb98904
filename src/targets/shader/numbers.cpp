#include "targets/shader/numbers.hpp"

#include <algorithm>

#include "builtins/helpers.hpp"
#include "builtins/link.hpp"
#include "passes/analysis/features.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/numbers/doubles.hpp"
#include "passes/lower/numbers/float_edge_cases.hpp"
#include "passes/lower/numbers/narrow_doubles.hpp"
#include "passes/lower/numbers/sign_operations.hpp"
#include "passes/lower/numbers/wide_integers.hpp"
#include "passes/optimize/inline_calls.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/workarounds/reassociation.hpp"

namespace kiln::shader {
namespace {

using namespace passes;

void link_for_shaders(ir::Module& module, bool fast_math = false) {
  std::vector<bool> had_body;
  for (const ir::Function& function : module.functions) {
    had_body.push_back(!function.is_declaration());
  }
  builtins::link_builtins(module, {.fast_math = fast_math, .shader = true, .extended = true});
  bool needs_more = false;
  for (const ir::FunctionId id : module.functions.handles()) {
    if (id.index < had_body.size() && had_body[id.index]) continue;
    needs_more |= call_helpers(module, id, builtins::close_fma_helpers());
  }
  if (needs_more) link_for_shaders(module);
}

/// Only the kernel's own arithmetic follows the mode. The builtins need all the digits.
void apply_double_mode(ir::Module& module, DoubleMode mode) {
  if (mode == DoubleMode::exact) return unfuse_doubles(module);
  optimize(module);  // First, or each local variable would cost two conversions.
  mode == DoubleMode::float_pair ? narrow_doubles_to_pairs(module, builtins::library())
                                 : narrow_doubles_to_floats(module, builtins::library());
}

/// Returns whether there was any need. A helper may need others.
bool call_float_helpers(ir::Module& module) {
  bool called = false;
  for (; call_helpers(module, builtins::shader_float_helpers()); called = true)
    link_for_shaders(module);
  return called;
}

}  // namespace

void link_and_lower_floats(runtime::KernelCode& kernel, bool can_trust_fma) {
  ir::Module& module = kernel.module;
  expand_atomics(module, {.float_add = false});  // First, since it adds arithmetic.
  if (find_features(module).doubles) apply_double_mode(module, kernel.doubles);
  link_for_shaders(module, kernel.fast_math);
  optimize(module);  // While operations are still operations, which fold and move.
  if (call_float_helpers(module)) inline_calls(module);
  hold_doubles_as_bits(module);
  lower_float_edge_cases(module);
  clean_up(module);  // So that nothing is folded once it is hidden.
  for (ir::Function& function : module.functions) {
    can_trust_fma ? round_with_fma(function) : prevent_reassociation(function);
  }
  lower_sign_operations(module);  // After edge cases, which look at bits.
  clean_up(module);
}

void lower_integers(ir::Module& module) {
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
