#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// What a kernel does that some device cannot. The flags are those of kiln::Feature.
struct FeatureUse {
  bool shared_memory = false;
  bool barriers = false;
  bool warps = false;
  bool atomic_reductions = false;
  bool atomics = false;
  bool atomics_64 = false;
  bool doubles = false;
  std::uint64_t shared_bytes = 0;  ///< Of the shared variables that have a size, with padding.
};

/// Looks at the entry and all that it calls.
FeatureUse find_features(const ir::Module& module);

/// Whether it has a fence or an ordered atomic whose scope is the device.
bool orders_between_groups(const ir::Module& module);

}  // namespace kiln::passes
