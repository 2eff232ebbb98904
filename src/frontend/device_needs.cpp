#include "frontend/device_needs.hpp"

#include <algorithm>
#include <utility>

#include "kiln/device.hpp"
#include "passes/analysis/features.hpp"

namespace kiln::frontend {
namespace {

/// Whether the size of some shared area is computed from an argument, other than by `is_known`.
bool sizes_areas_by_arguments(const ir::Module& kernel) {
  const ir::Function& entry = kernel.functions[kernel.entry];
  Table<ir::ValueInfo, bool> is_from_arguments(entry.values);
  return entry.contains([&](const ir::Instruction& instruction) {
    bool depends = std::ranges::any_of(
        instruction.operands, [&](ir::Value operand) { return is_from_arguments[operand]; });
    if (instruction.op == ir::Op::address) {
      depends = kernel.variables[instruction.variable()].space == ir::Space::arguments;
    }
    if (instruction.op == ir::Op::exit) {
      const ir::ValueRange results = entry.instructions[instruction.target()].results;
      for (std::size_t index = 0; index < results.size(); ++index) {
        is_from_arguments[results[index]] |= is_from_arguments[instruction.operands[index]];
      }
    } else if (!ir::is_construct(instruction.op) && instruction.op != ir::Op::is_known) {
      for (const ir::Value result : instruction.results) is_from_arguments[result] = depends;
    }
    return depends && instruction.op == ir::Op::allocate_shared;
  });
}

}  // namespace

DeviceNeeds find_device_needs(const ir::Module& kernel) {
  const passes::FeatureUse use = passes::find_features(kernel);
  DeviceNeeds needs{.shared_bytes = use.shared_bytes,
                    .specialized_values = sizes_areas_by_arguments(kernel)};
  for (const auto& [feature, is_used] :
       {std::pair(Feature::shared_memory, use.shared_memory),
        std::pair(Feature::barriers, use.barriers), std::pair(Feature::warps, use.warps),
        std::pair(Feature::atomic_reductions, use.atomic_reductions),
        std::pair(Feature::atomics, use.atomics), std::pair(Feature::atomics_64, use.atomics_64),
        std::pair(Feature::doubles, use.doubles)}) {
    if (is_used) needs.features |= 1U << static_cast<unsigned>(feature);
  }
  for (const ir::Variable& variable : kernel.variables) {
    if (variable.space == ir::Space::shared) needs.shared_array_bytes += variable.size;
  }
  return needs;
}

}  // namespace kiln::frontend
