#pragma once

#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "kiln/accelerator.hpp"
#include "kiln/requirements.hpp"
#include "runtime/devices/device_finder.hpp"

namespace kiln::runtime {

/// The device as an accelerator with these options presents it.
Device as_asked(const Device& device, const AcceleratorOptions& options);

/// What a call of `create_accelerator` asks for. With no back end or index, any will do.
struct DeviceRequest {
  AcceleratorOptions options;
  Requirements requirements{};
  std::optional<Backend> backend{};
  std::optional<std::size_t> index{};
  /// Picks among the devices that are as good as the best, modulo their number.
  std::size_t tie_breaker = 0;
};

/// The devices to try for a request, best first. It opens none, so that the blocking and the
/// awaiting forms can share it.
class DeviceChoice {
 public:
  DeviceChoice(DeviceFinder& finder, const DeviceRequest& request)
      : finder_(finder), request_(request) {}

  /// Throws the request's error when none is left.
  const Device& next();

  /// Call it while handling the error with which `next` did not open. It rethrows that unless
  /// another device may be tried.
  void note_failure();

  /// For when the latest is not what it was listed as. Returns whether to choose again.
  bool reconsider();

 private:
  const Device& numbered(Backend backend, std::size_t index);
  const Device* best_untried();
  bool suits(const Device& device) const;
  [[noreturn]] void refuse();

  DeviceFinder& finder_;
  const DeviceRequest& request_;
  std::vector<const Device*> tried_;
  std::exception_ptr latest_failure_;
};

}  // namespace kiln::runtime
