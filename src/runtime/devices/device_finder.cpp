#include "runtime/devices/device_finder.hpp"

#include <algorithm>
#include <exception>
#include <tuple>

#include "kiln/error.hpp"
#include "os/standard_floats.hpp"
#include "runtime/process.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/format.hpp"
#include "support/insertion_sort.hpp"

namespace kiln::runtime {
namespace {

void sort_best_first(std::vector<Device>& devices) {
  insertion_sort(devices, [](const Device& device) {
    return std::tuple(device.properties().kind, device.backend(), device.index());
  });
}

/// One that says it is a GPU may be software behind a virtual machine or another API.
Device examined(Driver& driver, const Device& device, std::shared_ptr<const DiskCache> folder) {
  if (device.properties().kind != DeviceKind::gpu) return device;
  std::unique_ptr<Engine> engine;
  Examination examination(driver, device, std::move(folder));
  try {
    if (!in_page && !examination.has_verdict()) {
      engine = driver.open(device.index());
      examination.start(*engine);
      examination.verdict();
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): whoever opens it will be told
  }
  return examination.corrected();
}

}  // namespace

DeviceFinder::Search& DeviceFinder::started(Backend backend) {
  std::optional<Search>& known = searches_.at(static_cast<std::size_t>(backend));
  if (known) return *known;
  Search& search = known.emplace(Search{});
  try {
    claim_driver(backend);
    const os::StandardFloats floats;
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
    const os::StandardFloats floats;
    search.probe.devices = search.probe.driver->devices();
    for (Device& device : search.probe.devices)
      device = examined(*search.probe.driver, device, folder_);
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

void DeviceFinder::correct(const Device& device) {
  const auto replace_in = [&](std::vector<Device>& devices) {
    for (Device& listed : devices) {
      if (listed.backend() == device.backend() && listed.index() == device.index()) listed = device;
    }
  };
  const std::lock_guard lock(mutex_);
  replace_in(started(device.backend()).probe.devices);
  if (!all_devices_) return;
  replace_in(*all_devices_);
  sort_best_first(*all_devices_);
}

const std::vector<Device>& DeviceFinder::all_devices() {
  for (const Backend backend : all_backends) probe(backend);
  std::vector<Device> all = devices_at_hand();
  const std::lock_guard lock(mutex_);
  if (!all_devices_) all_devices_ = std::move(all);
  return *all_devices_;
}

}  // namespace kiln::runtime
