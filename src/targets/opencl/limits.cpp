#include "targets/opencl/limits.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "passes/analysis/features.hpp"
#include "passes/analysis/float_sums.hpp"
#include "passes/analysis/sizes.hpp"
#include "support/format.hpp"
#include "targets/common/threads.hpp"

namespace kiln::opencl {

namespace {

/// A driver for the CPU keeps the locals of a whole group on one thread's stack, and crashes if
/// they do not fit.
constexpr std::uint64_t most_stack_bytes = std::uint64_t{4} << 20;
constexpr std::uint64_t comfortable_stack_bytes = std::uint64_t{1} << 20;

using passes::threads_in;

std::uint64_t all_local_bytes(const ir::Module& module) {
  std::uint64_t bytes = 0;
  for (const ir::Variable& variable : module.variables) {
    if (variable.space == ir::Space::local) bytes += variable.size;
  }
  return bytes;
}

}  // namespace

void fit_group_to_stack(const ir::Module& module, targets::Kernel& kernel) {
  const std::uint64_t bytes = std::max<std::uint64_t>(all_local_bytes(module), 1);
  if (!kernel.over_groups)
    kernel.group = targets::with_at_most(comfortable_stack_bytes / bytes, kernel.group);
  if (bytes * threads_in(kernel.group) <= most_stack_bytes) return;
  throw UnsupportedFeature(
      format("kernel '{}' has {} bytes of local variables in each of a group's {} threads, and "
             "OpenCL on a CPU has room for {} in all. Keep its large arrays in a buffer instead.",
             kernel.name, bytes, threads_in(kernel.group), most_stack_bytes));
}

void check_locals_on_gpu(const ir::Module& module, const targets::Kernel& kernel,
                         const Target& target) {
  const std::uint64_t bytes = passes::local_bytes(module);
  if (bytes <= target.local_bytes) return;
  throw UnsupportedFeature(
      format("kernel '{}' has {} bytes of local variables, and OpenCL on a GPU gives a thread at "
             "most {}. Keep its large arrays in a buffer instead.",
             kernel.name, bytes, target.local_bytes));
}

void check_limits(const ir::Module& module, const targets::Kernel& kernel,
                  const KernelLayout& layout, const Target& target) {
  const passes::FeatureUse use = passes::find_features(module);
  if (use.doubles && !target.has_doubles) {
    throw UnsupportedFeature(
        format("kernel '{}' calls a maths function that works in doubles, which this device lacks.",
               kernel.name));
  }
  if (!target.has_wide_atomics && passes::has_sum(module, ir::Type::f64)) {
    throw UnsupportedFeature(
        format("kernel '{}' adds doubles atomically, and this device has no atomics of 64 bits. "
               "Add floats.",
               kernel.name));
  }
  if (!target.has_device_fences && !target.is_nvidia && passes::orders_between_groups(module)) {
    throw UnsupportedFeature(format(
        "kernel '{}' has a fence or an ordered atomic, and this device's OpenCL orders memory "
        "only within a group. Use std::memory_order_relaxed, or group::fence.",
        kernel.name));
  }
  if (use.shared_bytes > target.shared_bytes) {
    throw UnsupportedFeature(format(
        "kernel '{}' needs {} bytes of shared memory with what its warp operations take, and "
        "this device has {}. Use less of it, or smaller groups.",
        kernel.name, use.shared_bytes, target.shared_bytes));
  }
  if (layout.buffers.size() > KernelLayout::most_buffers(target)) {
    throw UnsupportedFeature(format(
        "kernel '{}' uses {} different buffers, and this device takes at most {}. Pass views "
        "of fewer, larger buffers instead.",
        kernel.name, layout.buffers.size(), KernelLayout::most_buffers(target)));
  }
}

}  // namespace kiln::opencl
