// The C interface's modules and launches.
#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "bindings/conversions.hpp"
#include "bindings/outcome.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/launches/launches.hpp"
#include "runtime/tasks/event_loop.hpp"
#include "support/format.hpp"

using namespace kiln;
using namespace kiln::bindings;

// NOLINTNEXTLINE(readability-identifier-naming): C's name for it
struct kiln_kernel {
  detail::RegisteredKernel code;
  detail::KernelRecord record{nullptr, "", nullptr, nullptr, nullptr, nullptr, &code};
};

namespace {

/// No description says how the arguments are aligned, and no device asks for more than this.
constexpr std::size_t argument_alignment = 64;

/// Never destroyed, since accelerators keep their variants by its address.
kiln_kernel& kernel_for(const KernelImage& image, const KernelTable& table) {
  static std::mutex mutex;
  static auto& known = *new std::map<const KernelImage*, std::unique_ptr<kiln_kernel>>;
  const std::lock_guard lock(mutex);
  std::unique_ptr<kiln_kernel>& kernel = known[&image];
  if (!kernel)
    kernel.reset(new kiln_kernel{{image, table.builtins}});  // NOLINT(modernize-make-unique)
  return *kernel;
}

detail::AnyExtent extent_from(const std::int64_t (&axes)[3], int rank) {
  detail::AnyExtent extent(axes[0], axes[1], axes[2]);
  extent.rank = rank;
  return extent;
}

auto with_call(const kiln_accelerator& on, kiln_kernel& kernel, const kiln_grid& grid,
               const void* arguments, auto use) {
  if (on.accelerator.backend() == Backend::debug) {
    throw UnsupportedFeature("debug runs the host's own code for a kernel, and a module has none");
  }
  const bool over_groups = grid.group_rank != 0;
  const Groups groups{extent_from(grid.extent, grid.rank), extent_from(grid.group, grid.group_rank),
                      grid.shared_bytes};
  return use({kernel.record,
              {over_groups ? 0 : grid.rank, grid.has_long_index != 0},
              shape_from(grid.extent, grid.rank),
              arguments,
              argument_alignment,
              over_groups ? &groups : nullptr});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> reach(std::shared_ptr<const runtime::Marker> marker) {
  co_await runtime::Reached{{}, *marker};
}

}  // namespace

kiln_outcome* kiln_load(const char* table, const kiln_module** module) {
  return attempt(
      [&] { *module = reinterpret_cast<const kiln_module*>(&runtime::decoded_table(table)); });
}

kiln_outcome* kiln_find_kernel(const kiln_module* module, const char* name, kiln_kernel** kernel,
                               std::int32_t* argument_bytes) {
  return attempt([&] {
    const auto& table = *reinterpret_cast<const KernelTable*>(module);
    const auto image = std::ranges::find(table.kernels, name, &KernelImage::type_name);
    if (image == table.kernels.end())
      throw MissingKernel(format("the module has no kernel '{}'", name));
    *kernel = &kernel_for(*image, table);
    *argument_bytes = static_cast<std::int32_t>(image->layout.given_size);
  });
}

kiln_outcome* kiln_launch(kiln_accelerator* accelerator, kiln_kernel* kernel, const kiln_grid* grid,
                          const void* arguments) {
  return attempt([&] {
    return with_call(*accelerator, *kernel, *grid, arguments, [&](const detail::KernelCall& call) {
      auto compiling = try_launch(accelerator->stream(), call, /*can_wait=*/true);
      return compiling ? outcome_of(reach(std::move(compiling)), KILN_AGAIN) : nullptr;
    });
  });
}

kiln_outcome* kiln_warm_up(kiln_accelerator* accelerator, kiln_kernel* kernel,
                           const kiln_grid* grid, const void* arguments) {
  return attempt([&] {
    return with_call(*accelerator, *kernel, *grid, arguments, [&](const detail::KernelCall& call) {
      return accelerator->stream().warm_up(call);
    });
  });
}
