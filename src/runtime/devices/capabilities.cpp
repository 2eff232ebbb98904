#include "runtime/devices/capabilities.hpp"

#include <algorithm>
#include <bit>

#include "kiln/error.hpp"
#include "support/format.hpp"
#include "support/insertion_sort.hpp"

namespace kiln {
namespace {

Requirements requirements_of(const KernelImage& image) {
  Requirements result{.shared_bytes = static_cast<std::int64_t>(image.needs.shared_bytes)};
  for (std::uint32_t left = image.needs.features; left != 0; left &= left - 1) {
    result.features.push_back(static_cast<Feature>(std::countr_zero(left)));
  }
  return result;
}

}  // namespace

Requirements detail::requirements_of(KernelRecord& kernel) {
  return kiln::requirements_of(runtime::registered(kernel).image);
}

bool Requirements::met_by(const Device& device) const {
  return runtime::describe_shortfall(device, *this).empty();
}

Requirements operator|(const Requirements& a, const Requirements& b) {
  std::vector<Feature> features = a.features;
  features.insert(features.end(), b.features.begin(), b.features.end());
  insertion_sort(features);
  features.erase(std::ranges::unique(features).begin(), features.end());
  return {features, std::max(a.memory_bytes, b.memory_bytes), std::max(a.group_size, b.group_size),
          std::max(a.shared_bytes, b.shared_bytes)};
}

namespace runtime {

std::string describe_shortfall(const Device& device, const Requirements& requirements) {
  std::vector<std::string> parts;
  for (const Feature feature : requirements.features) {
    if (!device.supports(feature)) parts.push_back(format("lacks {}", name(feature)));
  }
  const auto compare = [&](std::int64_t has, std::int64_t needed, std::string_view what) {
    if (has < needed) parts.push_back(format("has {} of the {} {}", has, needed, what));
  };
  const DeviceProperties& properties = device.properties();
  compare(properties.memory_bytes, requirements.memory_bytes, "bytes of memory");
  compare(properties.max_group_size, requirements.group_size, "threads in a group");
  compare(properties.shared_bytes_per_group, requirements.shared_bytes, "bytes of shared memory");
  return join(parts, " and ");
}

std::string describe_alternatives(const std::vector<Device>& devices,
                                  const Requirements& requirements) {
  std::vector<std::string> names;
  for (const Device& device : devices) {
    if (!requirements.met_by(device)) continue;
    names.push_back(format("{}:{} {}", name(device.backend()), device.index(), device.name()));
  }
  if (names.empty()) return "No other device here would do.";
  return format("These devices would do: {}.", join(names, "; "));
}

void FeatureGate::check(const RegisteredKernel& kernel) {
  if (device_.properties().missing_features.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    if (passed_.contains(&kernel)) return;
  }
  const Requirements needed = requirements_of(kernel.image);
  const std::string shortfall = describe_shortfall(device_, {.features = needed.features});
  if (shortfall.empty()) {
    const std::lock_guard lock(mutex_);
    passed_.insert(&kernel);
    return;
  }
  std::vector<Device> others = list_devices_();
  std::erase_if(others, [&](const Device& other) {
    return other.backend() == device_.backend() && other.index() == device_.index();
  });
  throw UnsupportedFeature(format("kernel '{}' cannot run on {}:{} {}, which {}. {}",
                                  kernel.image.name, name(device_.backend()), device_.index(),
                                  device_.name(), shortfall,
                                  describe_alternatives(others, needed)));
}

}  // namespace runtime
}  // namespace kiln
