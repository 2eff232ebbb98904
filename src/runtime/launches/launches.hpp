#pragma once

#include <memory>

#include "kiln/detail/stream_handle.hpp"
#include "runtime/backend.hpp"

namespace kiln::detail {

/// Launches, and gives null. But in a page whose caller `can_wait`, a kernel that has no code yet
/// is left to a worker. It then launches nothing, and is to be called again once the marker is
/// reached.
std::shared_ptr<const runtime::Marker> try_launch(const StreamHandle& handle,
                                                  const KernelCall& given, bool can_wait);

/// Makes only the check that comes before a launch. Throws InvalidArgument.
void check_launch(const StreamHandle& stream, const KernelCall& call);

}  // namespace kiln::detail
