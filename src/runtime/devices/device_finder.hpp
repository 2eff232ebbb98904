#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kiln/device.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/drivers.hpp"
#include "runtime/log.hpp"
#include "support/names.hpp"

namespace kiln::runtime {

inline constexpr auto all_backends = [] {
  std::array<Backend, backend_names.size()> all{};
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = static_cast<Backend>(index);
  return all;
}();

/// What asking one back end for its devices gave.
struct Probe {
  std::shared_ptr<Driver> driver;
  std::vector<Device> devices;  ///< Best first.
  std::string failure;          ///< Why there are none.
};

/// Asks each back end for its devices once, and only when they are wanted. Any thread may use it.
class DeviceFinder {
 public:
  DeviceFinder(DriverSettings settings, std::shared_ptr<Log> log,
               std::shared_ptr<const DiskCache> folder)
      : settings_(std::move(settings)), log_(std::move(log)), folder_(std::move(folder)) {}

  const DriverSettings& settings() const { return settings_; }

  /// Has the back end look in the background. Unless this is null, `probe` blocks until it is
  /// reached. It lives as long as the finder.
  const Marker* start(Backend backend);

  const Probe& probe(Backend backend);
  /// Throws BackendUnavailable if it has no devices.
  const Probe& working_probe(Backend backend);

  /// Best first.
  const std::vector<Device>& all_devices();
  /// The same, but for those that a page would have to wait for.
  std::vector<Device> devices_at_hand();

  /// Replaces the description of that device. A page can examine one only as it opens it.
  void correct(const Device& device);

 private:
  struct Search {
    Probe probe;
    std::unique_ptr<Marker> found;
    bool is_over = false;
  };

  Search& started(Backend backend);
  void fail(Search& search, Backend backend, const char* reason);

  DriverSettings settings_;
  std::shared_ptr<Log> log_;
  std::shared_ptr<const DiskCache> folder_;
  std::mutex mutex_;
  std::array<std::optional<Search>, all_backends.size()> searches_;
  std::optional<std::vector<Device>> all_devices_;
};

}  // namespace kiln::runtime
