// This program is built by the compiler alone, as a user who forgot kilnc would build it.
#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using WithoutKilnc = OnEachBackend;
KILN_ON_EACH_BACKEND(WithoutKilnc);

void clear(Index1D i, View<int> values) { values[i] = 0; }

TEST_P(WithoutKilnc, BuffersWorkAndKernelsSayWhatIsMissing) {
  auto values = gpu.upload({1, 2});
  EXPECT_THAT([&] { gpu.launch<clear>(2, values); }, throws<MissingKernel>("linked without kilnc"));
  EXPECT_THAT([&] { return gpu.load<clear>(); }, throws<MissingKernel>("kiln_add_kernels"));
  EXPECT_THAT(values.download(), ::testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace kiln::testing
