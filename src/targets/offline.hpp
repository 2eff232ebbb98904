// Compiles a kernel with no device at hand, for people to read and for benchmarks to time.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "image/kernel_image.hpp"
#include "kiln/device.hpp"
#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"

namespace kiln::targets {

struct OfflineOptions {
  Backend backend = Backend::cuda;
  int compute_capability = 90;        ///< For cuda.
  std::optional<GroupShape> group{};  ///< Without it, that of a large launch.
  std::uint32_t dynamic_shared_bytes = 0;

  // As in AcceleratorOptions.
  bool checked = false;
  bool fast_math = false;
  bool reproducible_math = false;
  DoubleMode doubles = DoubleMode::exact;

  std::vector<SteadyValue> steady{};  ///< For some of the wishes of the code that is made without.
};

/// The variant for a large launch in which each view starts a buffer of its own, on a typical
/// device. Specialized values stay unknown. Throws UnsupportedFeature if the back end could not
/// run the kernel.
Code compile_offline(const KernelImage& image, const OfflineOptions& options,
                     const passes::Observer& observer = {});

}  // namespace kiln::targets
