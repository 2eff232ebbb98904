#include "frontend/device_needs.hpp"

#include <utility>

#include "kiln/device.hpp"
#include "passes/analysis/features.hpp"

namespace kiln::frontend {

DeviceNeeds find_device_needs(const ir::Module& kernel) {
  const passes::FeatureUse use = passes::find_features(kernel);
  DeviceNeeds needs{.shared_bytes = use.shared_bytes};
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
