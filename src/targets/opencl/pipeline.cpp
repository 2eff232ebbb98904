#include "targets/opencl/pipeline.hpp"

#include <algorithm>

#include "builtins/helpers.hpp"
#include "builtins/link.hpp"
#include "kiln/error.hpp"
#include "passes/analysis/features.hpp"
#include "passes/analysis/sizes.hpp"
#include "passes/group_shape.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/uniform_barriers.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/split_accesses.hpp"
#include "passes/lower/memory/tagged_pointers.hpp"
#include "passes/lower/memory/wide_atomics.hpp"
#include "passes/lower/numbers/sign_operations.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"
#include "targets/inlined_size.hpp"
#include "targets/mesa_limits.hpp"
#include "targets/opencl/printer.hpp"
#include "targets/opencl/sub_groups.hpp"
#include "targets/threads.hpp"

namespace kiln::opencl {
namespace {

constexpr std::uint32_t widest_access = 16;

/// A driver for the CPU keeps the locals of a whole group on one thread's stack, and crashes if
/// they do not fit.
constexpr std::uint64_t most_stack_bytes = std::uint64_t{4} << 20;
constexpr std::uint64_t comfortable_stack_bytes = std::uint64_t{1} << 20;

/// NVIDIA's limit, past which its driver says no more than that a launch is out of resources.
constexpr std::uint64_t most_local_bytes_on_gpu = std::uint64_t{512} << 10;

using passes::threads_in;

std::uint64_t all_local_bytes(const ir::Module& module) {
  std::uint64_t bytes = 0;
  for (const ir::Variable& variable : module.variables) {
    if (variable.space == ir::Space::local) bytes += variable.size;
  }
  return bytes;
}

void fit_group_to_stack(runtime::KernelCode& kernel) {
  const std::uint64_t bytes = std::max<std::uint64_t>(all_local_bytes(kernel.module), 1);
  if (!kernel.over_groups)
    kernel.group = with_at_most(comfortable_stack_bytes / bytes, kernel.group);
  if (bytes * threads_in(kernel.group) <= most_stack_bytes) return;
  throw UnsupportedFeature(
      format("kernel '{}' has {} bytes of local variables in each of a group's {} threads, and "
             "OpenCL on a CPU has room for {} in all. Keep its large arrays in a buffer instead.",
             kernel.name, bytes, threads_in(kernel.group), most_stack_bytes));
}

void check_locals_on_gpu(const runtime::KernelCode& kernel) {
  const std::uint64_t bytes = passes::local_bytes(kernel.module);
  if (bytes <= most_local_bytes_on_gpu) return;
  throw UnsupportedFeature(
      format("kernel '{}' has {} bytes of local variables, and OpenCL on a GPU gives a thread at "
             "most {}. Keep its large arrays in a buffer instead.",
             kernel.name, bytes, most_local_bytes_on_gpu));
}

void lower_cooperation(ir::Module& module, const Target& target) {
  using namespace passes;
  if (suits_sub_groups(module, target)) return lower_to_native_exchanges(module, target.warp_size);
  lower_exchanges(module, target.warp_size);
  // After exchanges, which add barriers.
  target.is_cpu ? make_barriers_uniform_and_plain(module) : make_barriers_uniform(module);
}

void lower_for_opencl(runtime::KernelCode& kernel, const Target& target) {
  using namespace passes;
  ir::Module& module = kernel.module;
  if (!kernel.fast_math && !target.rounds_quotients) {
    call_helpers(module, builtins::exact_quotient_helpers());
  }
  builtins::link_builtins(module,
                          {.gpu_approximations = target.is_nvidia, .fast_math = kernel.fast_math});
  optimize(module);
  backends::check_inlined_size(kernel);
  // After optimize, which removes most locals.
  target.is_cpu ? fit_group_to_stack(kernel) : check_locals_on_gpu(kernel);
  if (!target.has_wide_atomics) split_wide_atomics(module);
  lower_prints(module, kernel.header_offset);
  lower_traps(module, kernel.header_offset);
  const bool cuts_loops = kernel.quirks.cuts_loops;
  if (cuts_loops && !kernel.over_groups) backends::watch_for_cut_loops(kernel);
  backends::lower_to_threads(kernel, widest_access);
  if (kernel.over_groups) {
    lower_cooperation(module, target);  // After traps, which add returns.
    if (cuts_loops)
      backends::watch_for_cut_loops(kernel);  // After cooperation, which may add a loop.
  }
  lower_to_tagged_pointers(module);              // After the last pass that adds a pointer.
  expand_atomics(module, {.float_add = false});  // Needs the spaces.
  split_accesses(module, widest_access);
  lower_sign_operations(module);
  clean_up(module);
  if (cuts_loops) backends::keep_shallow(kernel, {.has_words = false});
}

void check_limits(const runtime::KernelCode& kernel, const KernelLayout& layout,
                  const Target& target) {
  const passes::FeatureUse use = passes::find_features(kernel.module);
  if (use.doubles && !target.has_doubles) {
    throw UnsupportedFeature(
        format("kernel '{}' calls a maths function that works in doubles, which this device lacks.",
               kernel.name));
  }
  if (!target.has_device_fences && !target.is_nvidia &&
      passes::orders_between_groups(kernel.module)) {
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

}  // namespace

std::string generate(runtime::KernelCode& kernel, const Target& target) {
  lower_for_opencl(kernel, target);
  const KernelLayout layout(kernel.module, target);
  check_limits(kernel, layout, target);
  return print_source(kernel, layout, target);
}

bool needs_newer_language(const ir::Module& module, const Target& target) {
  return uses_sub_groups(module) || (!target.is_nvidia && passes::orders_between_groups(module));
}

runtime::GroupShape with_at_most(std::uint64_t threads, runtime::GroupShape group) {
  while (threads_in(group) > std::max<std::uint64_t>(threads, 1)) {
    *std::ranges::max_element(group) /= 2;
  }
  return group;
}

}  // namespace kiln::opencl
