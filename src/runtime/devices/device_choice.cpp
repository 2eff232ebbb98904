#include "runtime/devices/device_choice.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "kiln/error.hpp"
#include "runtime/devices/capabilities.hpp"
#include "runtime/environment.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

std::optional<int> debug_warp_size(const AcceleratorOptions& options) {
  if (!options.debug_warp_size) return debug_warp_size_from_environment();
  const int size = *options.debug_warp_size;
  if (size <= largest_warp && std::has_single_bit(static_cast<unsigned>(std::max(size, 0))))
    return size;
  throw InvalidArgument(
      format("debug_warp_size is {}: use a power of two from 1 to {}", size, largest_warp));
}

std::string describe_refusal(const std::vector<Device>& devices, std::optional<Backend> chosen,
                             const Requirements& requirements) {
  std::vector<std::string> reasons;
  for (const Device& device : devices) {
    if (chosen && device.backend() != *chosen) continue;
    const std::string shortfall = describe_shortfall(device, requirements);
    reasons.push_back(format("{}:{} {}", name(device.backend()), device.index(),
                             shortfall.empty() ? "did not open" : shortfall));
  }
  if (!chosen) return format("no device meets the requirements: {}.", join(reasons, "; "));
  return format("the {} back end was chosen, and does not meet the requirements: {}. {}",
                name(*chosen), join(reasons, "; "), describe_alternatives(devices, requirements));
}

std::string describe_absence(DeviceFinder& finder) {
  const auto failure = [&](Backend backend) { return finder.probe(backend).failure; };
  return format("there is no device here: {}", join(all_backends, "; ", failure));
}

}  // namespace

Device as_asked(const Device& device, const AcceleratorOptions& options) {
  DeviceProperties properties = device.properties();
  if (device.backend() == Backend::debug) {
    properties.warp_size = debug_warp_size(options).value_or(properties.warp_size);
  }
  for (const Feature feature : options.without_features) {
    if (device.supports(feature)) properties.missing_features.push_back(feature);
  }
  return {device.backend(), device.index(), std::move(properties)};
}

const Device& DeviceChoice::next() {
  if (request_.backend && request_.index) return numbered(*request_.backend, *request_.index);
  const Device* device = best_untried();
  if (device == nullptr) refuse();
  tried_.push_back(device);
  return *device;
}

bool DeviceChoice::reconsider() {
  if (request_.backend) return false;
  tried_.pop_back();
  return true;
}

void DeviceChoice::note_failure() {
  if (request_.backend) throw;
  latest_failure_ = std::current_exception();
}

const Device& DeviceChoice::numbered(Backend backend, std::size_t index) {
  const std::vector<Device>& devices = finder_.working_probe(backend).devices;
  const auto listed = std::ranges::find(devices, index, &Device::index);
  if (listed != devices.end()) return *listed;
  throw InvalidArgument(
      format("there is no device {}:{}; choose one of Context::devices()", name(backend), index));
}

/// Kind by kind rather than through `all_devices`, so that finding a GPU loads no later driver.
const Device* DeviceChoice::best_untried() {
  using enum DeviceKind;
  for (const DeviceKind kind : {gpu, cpu, software, debug}) {
    for (const Backend backend : all_backends) {
      if (request_.backend.value_or(backend) != backend) continue;
      std::vector<const Device*> equals;
      for (const Device& device : finder_.probe(backend).devices) {
        if (device.properties().kind == kind && suits(device)) equals.push_back(&device);
      }
      if (!equals.empty()) return equals[request_.tie_breaker % equals.size()];
    }
  }
  return nullptr;
}

bool DeviceChoice::suits(const Device& device) const {
  return std::ranges::find(tried_, &device) == tried_.end() &&
         request_.requirements.met_by(as_asked(device, request_.options));
}

void DeviceChoice::refuse() {
  if (request_.backend) finder_.working_probe(*request_.backend);
  std::vector<Device> offered = finder_.all_devices();
  if (offered.empty()) throw BackendUnavailable(describe_absence(finder_));
  if (tried_.size() == offered.size()) std::rethrow_exception(latest_failure_);
  for (Device& device : offered) device = as_asked(device, request_.options);
  throw UnsupportedFeature(describe_refusal(offered, request_.backend, request_.requirements));
}

}  // namespace kiln::runtime
