#include "kiln/device.hpp"

#include <algorithm>
#include <ostream>
#include <vector>

#include "support/format.hpp"
#include "support/names.hpp"

namespace kiln {

std::string_view name(Backend backend) {
  return backend_names.at(static_cast<std::size_t>(backend));
}

std::optional<Backend> backend_named(std::string_view name) {
  return find_named<Backend>(backend_names, name);
}

std::string_view name(Feature feature) {
  return feature_names.at(static_cast<std::size_t>(feature));
}

bool Device::supports(Feature feature) const {
  return std::ranges::count(properties_.missing_features, feature) == 0;
}

std::string to_string(const Device& device) {
  const DeviceProperties& properties = device.properties();
  const bool is_host = properties.kind == DeviceKind::cpu || properties.kind == DeviceKind::debug;
  constexpr double gibibyte = 1 << 30;
  std::vector<std::string> facts{
      std::string(device_kind_names.at(static_cast<std::size_t>(properties.kind))),
      properties.architecture,
      format("{} {}{}", properties.compute_units, is_host ? "thread" : "compute unit",
             properties.compute_units == 1 ? "" : "s"),
      format("{:.1f} GiB", static_cast<double>(properties.memory_bytes) / gibibyte),
      properties.driver};
  std::erase(facts, "");
  return format("{}:{} {} ({})", name(device.backend()), device.index(), device.name(),
                join(facts, ", "));
}

std::ostream& operator<<(std::ostream& out, const Device& device) {
  return out << to_string(device);
}

std::ostream& operator<<(std::ostream& out, Backend backend) { return out << name(backend); }

std::ostream& operator<<(std::ostream& out, Feature feature) { return out << name(feature); }

}  // namespace kiln
