// A shader has no addresses, so each launch lays its buffers out in a space of its own. A pointer
// that a kernel stores means the same only to a launch with the same layout.
#pragma once

#include "runtime/kernels/kernel_cache.hpp"

namespace kiln::runtime {

/// Throws UnsupportedFeature if the launch could take another's pointers for its own. Notes those
/// that it stores. Expects the variant to be loaded.
void check_stored_pointers(const Variant& variant, LaunchArguments& arguments);

}  // namespace kiln::runtime
