#pragma once

#include <cstdint>

#include "ir/module.hpp"
#include "passes/analysis/variable_uses.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "targets/shader/launch_plan.hpp"

namespace kiln::shader {

/// Where a lowered kernel's variables live. A printer follows it, and hands its plan to the driver.
struct MemoryLayout {
  MemoryLayout(const ir::Module& module, std::string kernel_name,
               const passes::FlatAddresses& addresses);

  static constexpr std::uint32_t scratch_place = UINT32_MAX;

  LaunchPlan plan;
  Table<ir::Variable, passes::VariableUse> uses;

  /// A buffer's index in the plan, or a constant's first word among the plan's constants.
  Table<ir::Variable, std::uint32_t> places;
};

}  // namespace kiln::shader
