#pragma once

#include <numeric>
#include <vector>

#include "support/backends.hpp"
#include "webgpu/foreign.hpp"

namespace kiln::testing {

using ::testing::Each;
using ::testing::ElementsAre;

class OnWebGpu : public OnEachBackend {
 protected:
  /// On a device with the least limits, which even a software adapter is far above.
  Accelerator adopt_small_device(const AcceleratorOptions& options = {}) {
    return webgpu::adopt_device(context, foreign::open_device(), options);
  }
};

template <class T = int>
std::vector<T> ramp(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline void add_to(Index1D i, View<int> to, View<const int> from) { to[i] += from[i]; }
inline void increment(Index1D i, View<int> values) { ++values[i]; }

}  // namespace kiln::testing

#define KILN_ON_WEBGPU(suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(kiln::Backend::webgpu), \
                           ::testing::PrintToStringParamName())
