#include "runtime/devices/device_finder.hpp"

#include <algorithm>
#include <exception>
#include <tuple>

#include "kiln/error.hpp"
#include "runtime/blocking.hpp"
#include "support/format.hpp"
#include "support/insertion_sort.hpp"
#include "support/standard_floats.hpp"

namespace kiln::runtime {
namespace {

void sort_best_first(std::vector<Device>& devices) {
  insertion_sort(devices, [](const Device& device) {
    return std::tuple(device.properties().kind, device.backend(), device.index());
  });
}

}  // namespace

DeviceFinder::Search& DeviceFinder::started(Backend backend) {
  std::optional<Search>& known = searches_.at(static_cast<std::size_t>(backend));
  if (known) return *known;
  Search& search = known.emplace(Search{});
  try {
    const StandardFloats floats;
    search.probe.driver = make_driver(backend, settings_);
    search.found = search.probe.driver->start_finding();
  } catch (const std::exception& error) {
    fail(search, backend, error.what());
  }
  return search;
}

void DeviceFinder::fail(Search& search, Backend backend, const char* reason) {
  search.is_over = true;
  search.probe.failure = format("the {} back end is unavailable: {}", name(backend), reason);
  log_->write(LogTopic::devices, search.probe.failure);
}

const Marker* DeviceFinder::start(Backend backend) {
  const std::lock_guard lock(mutex_);
  return started(backend).found.get();
}

const Probe& DeviceFinder::probe(Backend backend) {
  if (const Marker* found = start(backend); found != nullptr && !found->is_reached()) {
    require_blocking({"Finding devices", "kiln::Context::create_async()"});
    found->wait();
  }
  const std::lock_guard lock(mutex_);
  Search& search = started(backend);
  if (std::exchange(search.is_over, true)) return search.probe;
  try {
    const StandardFloats floats;
    search.probe.devices = search.probe.driver->devices();
  } catch (const std::exception& error) {
    fail(search, backend, error.what());
  }
  sort_best_first(search.probe.devices);
  for (const Device& device : search.probe.devices) {
    log_->write(LogTopic::devices, "found " + to_string(device));
  }
  return search.probe;
}

const Probe& DeviceFinder::working_probe(Backend backend) {
  const Probe& result = probe(backend);
  if (result.devices.empty()) throw BackendUnavailable(result.failure);
  return result;
}

std::vector<Device> DeviceFinder::devices_at_hand() {
  std::vector<Device> all;
  for (const Backend backend : all_backends) {
    if (const Marker* found = start(backend); in_page && found && !found->is_reached()) continue;
    const std::vector<Device>& found = probe(backend).devices;
    all.insert(all.end(), found.begin(), found.end());
  }
  sort_best_first(all);
  return all;
}

const std::vector<Device>& DeviceFinder::all_devices() {
  for (const Backend backend : all_backends) probe(backend);
  std::vector<Device> all = devices_at_hand();
  const std::lock_guard lock(mutex_);
  if (!all_devices_) all_devices_ = std::move(all);
  return *all_devices_;
}

}  // namespace kiln::runtime
