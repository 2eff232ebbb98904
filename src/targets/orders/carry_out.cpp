#include "targets/orders/carry_out.hpp"

#include "ir/binary.hpp"
#include "passes/analysis/features.hpp"
#include "passes/analysis/float_sums.hpp"
#include "passes/analysis/reached_operations.hpp"
#include "targets/checks/probe.hpp"
#include "targets/checks/self_checks.hpp"

namespace kiln::targets {

ir::Module module_of(const Order& order) {
  if (!order.ir.empty()) return ir::decode(order.ir);
  const std::string& name = order.kernel.name;
  if (name == probe::name) return probe::module_for(order.sought);
  return name == float_pair_check::name ? float_pair_check::module() : order_check::module();
}

VariantNeeds specialize(passes::Runner& runner, const Order& order) {
  passes::specialize(runner, order.specialization);
  const ir::Module& module = runner.module;
  VariantNeeds needs{passes::functions_reaching(module, ir::Op::print)[module.entry]};
  if (order.kernel.doubles == DoubleMode::float_pair && passes::find_features(module).doubles) {
    needs.self_checks |= static_cast<std::uint8_t>(SelfCheck::float_pairs);
  }
  if (!order.has_device_fences &&
      (passes::orders_between_groups(module) || passes::has_sum(module, ir::Type::f64))) {
    needs.self_checks |= static_cast<std::uint8_t>(SelfCheck::order_between_groups);
  }
  if (!order.keeps_pointers) needs.pointers = passes::find_stored_pointers(module);
  return needs;
}

}  // namespace kiln::targets
