// Leaves slow sweeps out of the short run. `scripts/test --all` sets KILN_TEST_SLOW=1 to run them.
//
//   TEST_P(Accuracy, OfDouble) {
//     KILN_SLOW_IN_SOFTWARE_IF(GetParam() == Backend::webgl);
//     ...
//
// A quicker test of the same feature must still run on that back end.
#pragma once

#include "support/backends.hpp"

namespace kiln::testing {

inline bool is_short_run() { return environment("KILN_TEST_SLOW") != "1"; }

/// A GPU compiles and runs the sweeps quickly, so it has them in the short run too.
inline bool is_short_run_in_software(const Accelerator& gpu) {
  return is_short_run() && gpu.device().properties().kind == DeviceKind::software;
}

}  // namespace kiln::testing

#define KILN_SLOW_IN_SOFTWARE_IF(condition)                        \
  if ((condition) && kiln::testing::is_short_run_in_software(gpu)) \
  GTEST_SKIP() << "it is slow on a software driver; scripts/test --all runs it"
