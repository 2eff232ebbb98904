#include "targets/webgpu/portable.hpp"

#include <algorithm>
#include <cstddef>

#include "kiln/detail/intrinsics.hpp"
#include "support/archive.hpp"
#include "targets/checks/probe.hpp"
#include "targets/webgpu/target.hpp"

namespace kiln::webgpu {
namespace {

/// What a device has even in compatibility mode. Code for software is the shortest, and has the
/// most workarounds.
constexpr Target least_device{.uniform_bytes = 16 << 10, .is_software = true};
constexpr targets::GroupShape groups_by_rank[] = {{128, 1, 1}, {32, 4, 1}, {32, 2, 2}};

/// The probe asks about these, so it cannot do without them.
Target for_probe(const Target& device) {
  Target target = least_device;
  target.subgroup_size = device.subgroup_size;
  target.enables_subgroups = device.enables_subgroups;
  target.has_f16 = device.has_f16;
  return target;
}

/// Leaves only which views share a buffer, and that a launch adds their offsets.
void forget_values(passes::Specialization& facts) {
  for (passes::ViewFacts& view : facts.views) view.alignment = 1;
  std::erase_if(facts.known, [&](const passes::KnownBytes& known) {
    const std::uint32_t view = known.offset - offsetof(detail::ViewOrigin, offset);
    return std::ranges::count(facts.views, view, &passes::ViewFacts::offset) == 0;
  });
}

}  // namespace

std::optional<targets::Order> portable_order(targets::Order order) {
  if (order.ir.empty() && order.kernel.name == targets::probe::name) {
    Target device;
    Archive{order.target}(device);
    order.target = archived(for_probe(device));
    return order;
  }
  // Larger arguments are a uniform on some devices, and not on others.
  const bool is_small = order.specialization.arguments_size <= least_device.uniform_bytes / 2;
  if (order.kernel.over_groups || !is_small) return {};
  order.target = archived(least_device);
  order.kernel.group = groups_by_rank[order.kernel.rank - 1];
  order.kernel.coarsening = targets::Coarsening::never;
  order.quirks.scatters_lanes = false;
  order.quirks.alters_halves = true;
  forget_values(order.specialization);
  return order;
}

}  // namespace kiln::webgpu
