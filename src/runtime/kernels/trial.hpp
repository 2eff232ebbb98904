// Runs a few of a launch's threads on the host, as far as kilnc's AccessSummary tells what they do.
#pragma once

#include <vector>

#include "kiln/detail/stream_handle.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "runtime/regions/touch.hpp"

namespace kiln::runtime {

/// Throws InvalidArgument if one of them is certain to go outside a view, a buffer or a halo. The
/// call's extent is not empty.
void check_accesses(const RegisteredKernel& kernel, const detail::KernelCall& call,
                    const LaunchArguments& arguments);

/// The same for halos alone, before a launch over a rank's share has communicated. `first` is the
/// index on the last axis at which the call's extent starts.
void check_halos(const RegisteredKernel& kernel, const detail::KernelCall& call,
                 std::int64_t first);

/// Some of what the launch reads and writes, and nothing else. Where data decides what a thread
/// does with a view, that view's first byte stands for it.
std::vector<Touch> find_touches(const RegisteredKernel& kernel, const detail::KernelCall& call);

}  // namespace kiln::runtime
