#include "targets/shader/numbers.hpp"

#include <vector>

#include "passes/analysis/features.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/exchanged_sums.hpp"
#include "passes/lower/numbers/doubles.hpp"
#include "passes/lower/numbers/float_edge_cases.hpp"
#include "passes/lower/numbers/half_arithmetic.hpp"
#include "passes/lower/numbers/helper_calls.hpp"
#include "passes/lower/numbers/narrow_doubles.hpp"
#include "passes/lower/numbers/reciprocals.hpp"
#include "passes/lower/numbers/sign_operations.hpp"
#include "passes/lower/numbers/wide_integers.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/inline_calls.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/remove_unused_symbols.hpp"
#include "passes/workarounds/reassociation.hpp"
#include "passes/workarounds/shared_operations.hpp"
#include "targets/common/linking.hpp"
#include "targets/common/tiles.hpp"

namespace kiln::shader {

using namespace passes;

namespace {

void link_for_shaders(Runner& runner, const Arithmetic& arithmetic, bool fast_math = false) {
  const Arena<ir::Function>& functions = runner.module.functions;
  std::vector<ir::FunctionId> linked_now;
  for (const ir::FunctionId id : functions.handles()) {
    if (functions[id].is_declaration()) linked_now.push_back(id);
  }
  const std::uint32_t first_new = functions.size();
  targets::link(runner, {.gpu_approximations = arithmetic.has_true_fma,
                         .fast_math = fast_math,
                         .half_conversions = arithmetic.converts_halves,
                         .shader = true,
                         .extended = !arithmetic.has_doubles});
  if (arithmetic.has_true_fma) return;
  for (std::uint32_t index = first_new; index < functions.size(); ++index) {
    linked_now.push_back({index});
  }
  if (runner.run<call_helpers_in>(linked_now, builtins::close_fma_helpers())) {
    link_for_shaders(runner, arithmetic);
  }
}

/// Only the kernel's own arithmetic follows the mode. The builtins need all the digits.
void apply_double_mode(Runner& runner, DoubleMode mode) {
  if (mode == DoubleMode::exact) return void(runner.run<unfuse_doubles>());
  optimize(runner);  // First, or each local variable would cost two conversions.
  mode == DoubleMode::float_pair ? runner.run<narrow_doubles_to_pairs>(builtins::library())
                                 : runner.run<narrow_doubles_to_floats>(builtins::library());
}

void share_long_operations(Runner& runner, const Language& language) {
  if (!is_slow_to_compile(runner.module, language.arithmetic.has_doubles)) return;
  optimize(runner);  // First, since nothing folds or moves in a table.
  if (runner.run<flatten_long_branches>()) clean_up(runner);
  runner.run<tabulate_long_runs>(/*iterations_are_free=*/!language.quirks.cuts_loops);
}

builtins::Helpers unless(bool is_native, builtins::Helpers helpers) {
  return is_native ? builtins::Helpers{} : helpers;
}

/// Returns whether there was any need. A helper may need others.
bool inline_helpers(Runner& runner, builtins::Helpers helpers, const Arithmetic& arithmetic) {
  bool called = false;
  for (; runner.run<call_helpers>(helpers); called = true) link_for_shaders(runner, arithmetic);
  if (called && runner.run<inline_calls>()) runner.run<remove_unused_symbols>();
  return called;
}

}  // namespace

void link_and_optimize(Runner& runner, const targets::Kernel& kernel, const Language& language) {
  const Arithmetic& arithmetic = language.arithmetic;
  targets::settle_tiles(runner, targets::MatrixUnit::registers);
  if (find_features(runner.module).doubles) {
    apply_double_mode(runner, kernel.doubles);
    share_long_operations(runner, language);
  }
  targets::honour_reproducible_math(runner, kernel);
  if (arithmetic.has_true_fma) runner.run<call_helpers>(builtins::guarded_fma_helpers());
  link_for_shaders(runner, arithmetic, kernel.fast_math);
  optimize(runner);  // While operations are still operations, which fold and move.
}

void emulate_floats(Runner& runner, const Arithmetic& arithmetic) {
  using namespace builtins;
  inline_helpers(
      runner,
      joined({soft_float_helpers(), unless(arithmetic.has_doubles, soft_double_helpers()),
              unless(arithmetic.has_true_fma, exact_quotient_helpers()),
              unless(arithmetic.has_true_fma, soft_fma_helpers())}),
      arithmetic);
  clean_up(runner);
}

void lower_floats(Runner& runner, const Arithmetic& arithmetic) {
  runner.run<exchange_float_sums>();
  runner.run<exchange_double_sums>();
  runner.run<expand_atomics>(NativeAtomics{.float_add = false});
  if (arithmetic.computes_halves) runner.run<form_half_arithmetic>();
  const bool has_quotients =
      arithmetic.has_true_fma && inline_helpers(runner, builtins::fused_helpers(), arithmetic);
  emulate_floats(runner, arithmetic);  // What has been added since.
  if (!arithmetic.has_doubles) runner.run<hold_doubles_as_bits>();
  if (has_quotients) runner.run<hoist_invariants>();  // A divisor's reciprocal.
  runner.run<lower_float_edge_cases>();
  clean_up(runner);  // So that nothing is folded once it is hidden.
  arithmetic.has_true_fma ? runner.run<round_with_fma>() : runner.run<prevent_reassociation>();
  runner.run<lower_sign_operations>();  // After edge cases, which look at bits.
  clean_up(runner);
}

void lower_integers(Runner& runner, const Arithmetic& arithmetic) {
  const unsigned least_bits = arithmetic.has_high_product ? 32 : 64;
  // Folding the halves can show that a divisor is constant, which makes another umul_high.
  runner.run<multiply_for_constant_divisors>(least_bits);
  do {
    runner.run<narrow_divisions>();
    clean_up(runner);  // So that dead divisions link nothing.
    targets::link_helpers(runner, builtins::wide_integer_helpers());
    runner.run<lower_wide_integers>(arithmetic.has_high_product);
    clean_up(runner);
  } while (runner.run<multiply_for_constant_divisors>(least_bits));
}

}  // namespace kiln::shader
