// Each file in kernels/ is compiled twice into one program: by kilnc, and by the peer's compiler.
// This is what the two builds of a workload have in common.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace kiln {
class Accelerator;
}  // namespace kiln

namespace bench::one_source {

/// How far each of kiln's numbers may be from the peer's. By default they must be equal.
struct Tolerance {
  /// Times the peer's number, or the root mean square of them all if that is more. The second
  /// allows for sums that cancel.
  double relative = 0;
  double absolute = 0;
  double outliers = 0;  ///< The fraction of the numbers that may be further off.
};

/// The contents of an array, on the host.
struct Numbers {
  std::size_t count;
  std::function<double(std::size_t)> at;
};

struct Output {
  std::function<Numbers()> download;
  Tolerance tolerance;
  std::function<Numbers(std::span<const std::byte>)> read;  ///< From another copy of the array.
};

/// One build of a workload, with its data on the device.
struct Build {
  kiln::Accelerator* gpu;  ///< Null in the peer's build.
  int shrink;              ///< Divides the problem's size.
  std::vector<std::shared_ptr<void>> arrays = {};
  std::vector<Output> outputs = {};
  std::function<void()> launch = {};
  /// If there is a list, it gets the bytes that each array starts with.
  std::vector<std::vector<std::byte>>* contents = nullptr;
};

/// Fills in a build's arrays, outputs and launch.
using SetUp = std::function<void(Build&)>;

/// A workload needs both of these calls, in either order.
void add_kiln_build(const char* name, const char* title, SetUp set_up);
void add_peer_build(const char* name, SetUp set_up);

}  // namespace bench::one_source
