// Carries out an order.
#pragma once

#include "passes/runner.hpp"
#include "support/archive.hpp"
#include "targets/common/order.hpp"

namespace kiln::targets {

ir::Module module_of(const Order& order);

/// Readies the order's module for a back end's `compile`.
VariantNeeds specialize(passes::Runner& runner, const Order& order);

/// The whole way, with the back end that `Target` belongs to.
template <class Target>
auto code_for(const Order& order, VariantNeeds& needs, const passes::Observer& observer = {}) {
  Target target;
  Archive{order.target}(target);
  if constexpr (requires { target.quirks; }) target.quirks = order.quirks;
  ir::Module module = module_of(order);
  passes::Runner runner(module, observer);
  needs = specialize(runner, order);
  return compile(runner, order.kernel, target);
}

}  // namespace kiln::targets
